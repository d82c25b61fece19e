package workflow

import (
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/items"
)

// slack returns each task's slack, by the backward pass of the critical path method.
func (n *network) slack() []time.Duration {
	slack := make([]time.Duration, len(n.order))
	latestFinish := slices.Clone(n.deadline)
	for _, i := range slices.Backward(n.order) {
		if n.checker.problem.Tasks[i].Begun == nil {
			slack[i] = latestFinish[i] - n.plan.Finish[i]
		}
		latestStart := n.plan.Start[i] + slack[i]
		for _, w := range n.waits[i] {
			latestFinish[w.task] = min(latestFinish[w.task], latestStart-w.delay)
		}
	}
	return slack
}

// criticalPath returns a chain of tasks that ends at the makespan, and in which each task holds up the next.
func (n *network) criticalPath() []int {
	last := items.None
	for _, i := range n.order {
		if n.plan.Finish[i] == n.plan.Makespan {
			last = i
		}
	}

	var path []int
	for i := last; i != items.None; i = n.criticalPredecessor(i) {
		path = append(path, i)
	}
	slices.Reverse(path)
	return path
}

// criticalPredecessor returns the first task that keeps task i from starting any sooner, or items.None.
func (n *network) criticalPredecessor(i int) int {
	for _, w := range n.waits[i] {
		if n.plan.Finish[w.task]+w.delay == n.plan.Start[i] {
			return w.task
		}
	}
	return items.None
}
