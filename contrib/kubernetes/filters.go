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
	unreachable
)

// filters holds the verdicts of all nodes for each free task. Pods that ask for the same share them.
type filters struct {
	nodes   []*corev1.Node
	reaches func(*corev1.Pod, *corev1.Node) bool

	byTask [][]verdict
	byKey  map[string][]verdict
	strict bool // whether any verdict is against a pod

	priorities []int32       // by task
	promised   map[int]int32 // by node: the priority up to which it takes no pod, for the sake of a nominated one
}

func newFilters(nodes []*corev1.Node, reaches func(*corev1.Pod, *corev1.Node) bool) filters {
	return filters{nodes: nodes, reaches: reaches, byKey: map[string][]verdict{}, promised: map[int]int32{}}
}

// add enters the next task.
func (f *filters) add(pod *corev1.Pod, free bool) {
	var verdicts []verdict
	if free {
		verdicts = f.of(pod)
	}
	if free && unmodelled(pod) != "" {
		verdicts = slices.Clone(verdicts)
		for j, n := range f.nodes {
			if verdicts[j] == 0 && !f.reaches(pod, n) {
				verdicts[j] = unreachable
				f.strict = true
			}
		}
	}
	f.byTask = append(f.byTask, verdicts)
	f.priorities = append(f.priorities, helpers.PodPriority(pod))
}

// filterKey is equal for pods that ask for the same of a node, and prefer the same.
func filterKey(pod *corev1.Pod) string {
	asked := corev1.PodSpec{NodeSelector: pod.Spec.NodeSelector, Tolerations: pod.Spec.Tolerations}
	if pod.Spec.Affinity != nil {
		asked.Affinity = &corev1.Affinity{NodeAffinity: pod.Spec.Affinity.NodeAffinity}
	}
	key, _ := asked.Marshal() // which sorts maps, and has nothing to fail at
	return string(key)
}

// of returns each node's verdict on a pod's node affinity and tolerations.
func (f *filters) of(pod *corev1.Pod) []verdict {
	key := filterKey(pod)
	if verdicts, known := f.byKey[key]; known {
		return verdicts
	}
	verdicts := make([]verdict, len(f.nodes))
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	cordon := &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	hard := func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }
	for j, n := range f.nodes {
		if n.Spec.Unschedulable && !helpers.TolerationsTolerateTaint(pod.Spec.Tolerations, cordon) {
			verdicts[j] |= unschedulable
		}
		if matches, _ := affinity.Match(n); !matches { // a term that does not parse matches nothing
			verdicts[j] |= mismatched
		}
		if _, found := helpers.FindMatchingUntoleratedTaint(n.Spec.Taints, pod.Spec.Tolerations, hard); found {
			verdicts[j] |= tainted
		}
		f.strict = f.strict || verdicts[j] != 0
	}
	f.byKey[key] = verdicts
	return verdicts
}

// promise keeps pods of a priority, and of all below it, off a node.
func (f *filters) promise(node int, priority int32) {
	if old, has := f.promised[node]; !has || priority > old {
		f.promised[node] = priority
	}
	f.strict = true
}

func (f *filters) refusal() func(task, node int) string {
	if !f.strict {
		return nil
	}
	return f.refuse
}

func (f *filters) refuse(task, node int) string {
	verdicts := f.byTask[task]
	switch {
	case verdicts == nil:
		return ""
	case verdicts[node]&unschedulable != 0:
		return "are unschedulable"
	case verdicts[node]&mismatched != 0:
		return "fail the node selector or affinity"
	case verdicts[node]&tainted != 0:
		return "have an untolerated taint"
	case verdicts[node]&unreachable != 0:
		return "cannot reach its volumes or claims"
	}
	if priority, has := f.promised[node]; has && f.priorities[task] <= priority {
		return "are kept for a nominated pod"
	}
	return ""
}
