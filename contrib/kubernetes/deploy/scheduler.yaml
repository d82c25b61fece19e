# The scheduler, with the least access that it needs. Put your own build of cmd/scheduler in the Deployment's image.
apiVersion: v1
kind: ServiceAccount
metadata: {name: metasched, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metasched}
rules:
  - {apiGroups: [""], resources: [nodes, namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, get]}
  - {apiGroups: [""], resources: [pods/binding, events], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metasched}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metasched}
subjects: [{kind: ServiceAccount, name: metasched, namespace: kube-system}]
---
# The lease has the scheduler's name. A right to create cannot be limited to a name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: metasched, namespace: kube-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [metasched], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: metasched, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metasched}
subjects: [{kind: ServiceAccount, name: metasched, namespace: kube-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: metasched, namespace: kube-system}
spec:
  replicas: 2
  selector: {matchLabels: {app: metasched}}
  template:
    metadata: {labels: {app: metasched}}
    spec:
      serviceAccountName: metasched
      priorityClassName: system-cluster-critical
      containers:
        - name: scheduler
          image: registry.example/metasched-scheduler
          resources: {requests: {cpu: 500m, memory: 512Mi}}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
