package kubernetes

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations of the cluster autoscaler and of Karpenter. The last two are from before Karpenter 1.0.
const (
	safeToEvict       = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	safeLocalVolumes  = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
	scaleDownDisabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	doNotDisrupt      = "karpenter.sh/do-not-disrupt"
	doNotEvict        = "karpenter.sh/do-not-evict"
	doNotConsolidate  = "karpenter.sh/do-not-consolidate"
)

// isKept reports whether a node is part of the control plane, or is marked as one that must not be removed.
func isKept(node *corev1.Node) bool {
	for _, role := range [...]string{"control-plane", "master", "etcd"} {
		key := "node-role.kubernetes.io/" + role
		_, labelled := node.Labels[key]
		if labelled || slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key }) {
			return true
		}
	}
	a := node.Annotations
	return a[scaleDownDisabled] == "true" || a[doNotDisrupt] == "true" || a[doNotConsolidate] == "true"
}

// mayMove reports whether a bound pod may move, as far as anything but a disruption budget has a say.
func (c *converter) mayMove(pod *corev1.Pod) bool {
	if c.nodes.kept[c.nodes.index[pod.Spec.NodeName]] {
		return false
	}
	return pod.DeletionTimestamp == nil && gangOf(pod) == "" && c.holdReason(pod) == "" && isSafeToEvict(pod)
}

// forbidsDisruption reads Karpenter's annotations. It takes a protection for some time as one for good.
func forbidsDisruption(pod *corev1.Pod) bool {
	return slices.ContainsFunc([]string{doNotDisrupt, doNotEvict}, func(key string) bool {
		value, has := pod.Annotations[key]
		return has && value != "false"
	})
}

func isSafeToEvict(pod *corev1.Pod) bool {
	if forbidsDisruption(pod) {
		return false
	}
	if value, has := pod.Annotations[safeToEvict]; has {
		return value == "true"
	}
	policy := pod.Spec.RestartPolicy
	runsToCompletion := policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure
	return metav1.GetControllerOfNoCopy(pod) != nil && !runsToCompletion && !hasLocalData(pod)
}

func hasLocalData(pod *corev1.Pod) bool {
	dispensable := strings.Split(pod.Annotations[safeLocalVolumes], ",")
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		local := v.HostPath != nil || v.EmptyDir != nil && v.EmptyDir.Medium != corev1.StorageMediumMemory
		return local && !slices.Contains(dispensable, v.Name)
	})
}
