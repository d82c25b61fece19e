# A second scheduler, for the pods whose spec.schedulerName is metasched. Put your own build in the Deployment's image.
apiVersion: v1
kind: ServiceAccount
metadata: {name: metasched, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metasched}
rules:
  # What the stock plugins watch, and daemonsets.
  - apiGroups: [""]
    resources: [nodes, pods, namespaces, services, replicationcontrollers, persistentvolumes, persistentvolumeclaims]
    verbs: [list, watch]
  - {apiGroups: [apps], resources: [replicasets, statefulsets, daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices, deviceclasses], verbs: [list, watch]}
  # Binding and reporting.
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
  # Pre-emption.
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  # Volumes and devices that wait for their first pod.
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims], verbs: [update]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get, update]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/status], verbs: [update, patch]}
  # Checking who asks for /metrics.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metasched}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metasched}
subjects: [{kind: ServiceAccount, name: metasched, namespace: kube-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: metasched, namespace: kube-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]} # which cannot be limited to a name
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [metasched], verbs: [get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create]} # for a change of leader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: metasched, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metasched}
subjects: [{kind: ServiceAccount, name: metasched, namespace: kube-system}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: metasched, namespace: kube-system}
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    leaderElection: {resourceName: metasched}
    # A gang takes three requests for each pod, and has to be bound within the grace period when the scheduler stops.
    clientConnection: {qps: 200, burst: 400}
    profiles:
      - schedulerName: metasched
        plugins:
          multiPoint: {enabled: [{name: Metasched}]}
          # Naming it here puts it ahead of the stock plugins, where it has to be.
          postFilter: {enabled: [{name: Metasched}]}
          bind: {enabled: [{name: Metasched}]}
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
      terminationGracePeriodSeconds: 60
      tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: metasched}}}
      volumes: [{name: config, configMap: {name: metasched}}]
      containers:
        - name: scheduler
          image: registry.example/kubescheduler
          args: [--config=/etc/metasched/config.yaml, --authentication-skip-lookup]
          volumeMounts: [{name: config, mountPath: /etc/metasched, readOnly: true}]
          resources: {requests: {cpu: 500m, memory: 512Mi}}
          livenessProbe: {httpGet: {scheme: HTTPS, port: 10259, path: /livez}, initialDelaySeconds: 15}
          readinessProbe: {httpGet: {scheme: HTTPS, port: 10259, path: /readyz}}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
