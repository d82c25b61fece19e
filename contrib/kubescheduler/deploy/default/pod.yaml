# A static pod to replace /etc/kubernetes/manifests/kube-scheduler.yaml on each control-plane node that kubeadm set up.
# Put your own build in the image. It uses kube-scheduler's credentials and lease, so nodes can change over one by one.
apiVersion: v1
kind: Pod
metadata:
  name: kube-scheduler
  namespace: kube-system
  labels: {component: kube-scheduler, tier: control-plane}
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  priority: 2000001000 # the kubelet does not look the class up
  terminationGracePeriodSeconds: 60
  volumes:
    - {name: config, hostPath: {path: /etc/kubernetes/metasched.yaml, type: File}}
    - {name: kubeconfig, hostPath: {path: /etc/kubernetes/scheduler.conf, type: File}}
  containers:
    - name: kube-scheduler
      image: registry.example/kubescheduler
      args:
        - --config=/etc/kubernetes/metasched.yaml
        - --authentication-kubeconfig=/etc/kubernetes/scheduler.conf
        - --authorization-kubeconfig=/etc/kubernetes/scheduler.conf
        - --bind-address=127.0.0.1
      volumeMounts:
        - {name: config, mountPath: /etc/kubernetes/metasched.yaml, readOnly: true}
        - {name: kubeconfig, mountPath: /etc/kubernetes/scheduler.conf, readOnly: true}
      resources: {requests: {cpu: 500m, memory: 512Mi}}
      livenessProbe: {httpGet: {scheme: HTTPS, host: 127.0.0.1, port: 10259, path: /livez}, initialDelaySeconds: 15}
      readinessProbe: {httpGet: {scheme: HTTPS, host: 127.0.0.1, port: 10259, path: /readyz}}
      securityContext:
        runAsUser: 0 # who owns the credentials
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
