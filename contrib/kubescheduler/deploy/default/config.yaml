# The configuration of the cluster's scheduler. Copy it to /etc/kubernetes/metasched.yaml on each control-plane node.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  kubeconfig: /etc/kubernetes/scheduler.conf
  # A gang takes three requests for each pod, and has to be bound within the grace period when the scheduler stops.
  qps: 200
  burst: 400
profiles:
  - schedulerName: default-scheduler
    plugins:
      multiPoint: {enabled: [{name: Metasched}]}
      # Naming it here puts it ahead of the stock plugins, where it has to be.
      postFilter: {enabled: [{name: Metasched}]}
      bind: {enabled: [{name: Metasched}]}
