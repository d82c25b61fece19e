package kubernetes

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/metasched/metasched/schedule/place"
)

// daemonPriority is above any pod's. A daemon has one node to go to, and other pods have a choice.
const daemonPriority = math.MaxInt32

// addWaiting adds the pods that are to be placed, which come oldest first.
func (c *converter) addWaiting(pods []*corev1.Pod) {
	gangAges := map[string]time.Duration{}
	for _, pod := range pods {
		t := c.addTask(pod, true)
		t.Age = pods[len(pods)-1].CreationTimestamp.Sub(pod.CreationTimestamp.Time)
		if gang := gangOf(pod); gang != "" {
			gangAges[gang] = max(gangAges[gang], t.Age)
			t.Age = gangAges[gang]
		}
		if t.Daemon {
			t.Priority = daemonPriority
		}
	}
}

// addMovable adds the bound pods that may move, with their budgets, and returns the others.
func (c *converter) addMovable(pods []*corev1.Pod) (fixed []*corev1.Pod) {
	if c.options.MaxMoves <= 0 {
		return pods
	}
	budgets := newBudgetIndex(c.cluster.DisruptionBudgets)
	for _, pod := range slices.SortedFunc(slices.Values(pods), byAge) {
		limits := budgets.rulesOf(pod)
		withinBudget := len(limits) == 0 || len(limits) == 1 && limits[0].Limit > 0 // the API refuses a pod with two
		if !withinBudget || !c.mayMove(pod) {
			fixed = append(fixed, pod)
			continue
		}
		t := c.addTask(pod, true)
		for _, r := range limits {
			c.rules.add(t, r)
		}
	}
	return fixed
}

// addTask adds a pod that is free, or else fixed where it is. The result is valid until the next call.
func (c *converter) addTask(pod *corev1.Pod, free bool) *place.Task {
	t := place.Task{
		Name:     pod.Namespace + "/" + pod.Name,
		Demand:   requests(pod),
		Priority: int(helpers.PodPriority(pod)),
		Current:  pod.Spec.NodeName,
		Daemon:   belongsToNode(pod),
	}
	if !free {
		t.Pin = t.Current
	}
	c.filters.add(pod, free)
	c.Pods = append(c.Pods, pod)
	c.Problem.Tasks = append(c.Problem.Tasks, t)
	return &c.Problem.Tasks[len(c.Problem.Tasks)-1]
}

func isFree(t *place.Task) bool { return t.Pin == "" }
