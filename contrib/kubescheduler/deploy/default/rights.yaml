# The one right that the plugin needs beyond kube-scheduler's own. Apply this first.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metasched-daemonsets}
rules:
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metasched-daemonsets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metasched-daemonsets}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:kube-scheduler"}]
