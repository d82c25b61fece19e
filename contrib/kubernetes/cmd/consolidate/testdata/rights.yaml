# The rights that consolidate needs, for an account that has no others.
apiVersion: v1
kind: ServiceAccount
metadata: {name: metasched, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metasched}
rules:
  - {apiGroups: [""], resources: [nodes, pods, namespaces, services], verbs: [list]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metasched}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metasched}
subjects:
  - {kind: ServiceAccount, name: metasched, namespace: kube-system}
