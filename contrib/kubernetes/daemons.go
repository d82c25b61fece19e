package kubernetes

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func belongsToNode(pod *corev1.Pod) bool {
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return static || daemonSetOf(pod) != ""
}

// daemonSetOf returns the name of a pod's DaemonSet, or "".
func daemonSetOf(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "DaemonSet" {
		return owner.Name
	}
	return ""
}

// daemonNode returns the node of a DaemonSet's pod. Until the pod is bound, its node affinity names that.
func daemonNode(pod *corev1.Pod) string {
	a := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || a == nil || a.NodeAffinity == nil {
		return pod.Spec.NodeName
	}
	if required := a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for _, term := range required.NodeSelectorTerms {
			for _, field := range term.MatchFields {
				byName := field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn
				if byName && len(field.Values) == 1 {
					return field.Values[0]
				}
			}
		}
	}
	return ""
}

// comingDaemons returns, by node, the requests of the DaemonSet pods that are yet to be bound there and are no tasks.
// Some of those pods may not exist yet.
func (c *converter) comingDaemons(pods podGroups) [][]map[string]int64 {
	type slot struct{ namespace, daemonSet, node string }
	taken := map[slot]bool{}
	for _, pod := range slices.Concat(pods.daemons, pods.waiting, pods.foreign) {
		taken[slot{pod.Namespace, daemonSetOf(pod), daemonNode(pod)}] = true
	}

	coming := make([][]map[string]int64, len(c.Nodes))
	for _, pod := range pods.foreign {
		if j, known := c.nodes.index[daemonNode(pod)]; known && daemonSetOf(pod) != "" {
			coming[j] = append(coming[j], requests(pod))
		}
	}
	for _, set := range c.cluster.DaemonSets {
		if set.DeletionTimestamp != nil {
			continue
		}
		pod := podOf(set)
		demand := requests(pod)
		for j, v := range c.filters.of(pod) {
			name := c.Nodes[j].Name
			runsThere := v == 0 && (pod.Spec.NodeName == "" || pod.Spec.NodeName == name)
			if runsThere && !taken[slot{set.Namespace, set.Name, name}] {
				coming[j] = append(coming[j], demand)
			}
		}
	}
	return coming
}

// podOf returns the pod that a DaemonSet would get, in which a limit stands in for a missing request. It lacks the
// tolerations that the controller adds for nodes in trouble, where other pods do not go.
func podOf(set *appsv1.DaemonSet) *corev1.Pod {
	pod := &corev1.Pod{Spec: *set.Spec.Template.Spec.DeepCopy()}
	for _, containers := range [...][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for k := range containers {
			r := &containers[k].Resources
			defaulted := corev1.ResourceList{}
			maps.Copy(defaulted, r.Limits)
			maps.Copy(defaulted, r.Requests)
			r.Requests = defaulted
		}
	}
	return pod
}
