package kubernetes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// A verdict holds what a node has against a pod, whatever else is there.
type verdict uint8

const (
	unschedulable verdict = 1 << iota
	mismatched
	tainted
)

// filters holds the verdicts of all nodes for each task. Pods that ask for the same share them.
type filters struct {
	byTask [][]verdict
	byKey  map[string][]verdict
	strict bool // whether any verdict is against a pod
}

func (f *filters) add(pod *corev1.Pod, free bool, nodes []*corev1.Node) {
	var verdicts []verdict
	if free {
		verdicts = f.of(pod, nodes)
	}
	f.byTask = append(f.byTask, verdicts)
}

// filterKey is equal for pods that ask for the same of a node.
func filterKey(pod *corev1.Pod) string {
	asked := corev1.PodSpec{NodeSelector: pod.Spec.NodeSelector, Tolerations: pod.Spec.Tolerations}
	if pod.Spec.Affinity != nil {
		asked.Affinity = &corev1.Affinity{NodeAffinity: pod.Spec.Affinity.NodeAffinity}
	}
	key, _ := asked.Marshal() // which sorts maps, and has nothing to fail at
	return string(key)
}

func (f *filters) of(pod *corev1.Pod, nodes []*corev1.Node) []verdict {
	key := filterKey(pod)
	if verdicts, known := f.byKey[key]; known {
		return verdicts
	}
	verdicts, affinity := make([]verdict, len(nodes)), nodeaffinity.GetRequiredNodeAffinity(pod)
	cordon := &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	hard := func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }
	for j, n := range nodes {
		if n.Spec.Unschedulable && !helpers.TolerationsTolerateTaint(pod.Spec.Tolerations, cordon) {
			verdicts[j] |= unschedulable
		}
		if matches, _ := affinity.Match(n); !matches { // a term that does not parse matches nothing
			verdicts[j] |= mismatched
		}
		if _, found := helpers.FindMatchingUntoleratedTaint(n.Spec.Taints, pod.Spec.Tolerations, hard); found {
			verdicts[j] |= tainted
		}
	}
	if f.byKey == nil {
		f.byKey = map[string][]verdict{}
	}
	f.byKey[key], f.strict = verdicts, f.strict || slices.ContainsFunc(verdicts, func(v verdict) bool { return v != 0 })
	return verdicts
}

func (f *filters) refusal() func(task, node int) string {
	if !f.strict {
		return nil
	}
	return func(task, node int) string {
		switch verdicts := f.byTask[task]; {
		case verdicts == nil || verdicts[node] == 0:
			return ""
		case verdicts[node]&unschedulable != 0:
			return "are unschedulable"
		case verdicts[node]&mismatched != 0:
			return "fail the node selector or affinity"
		}
		return "have an untolerated taint"
	}
}
