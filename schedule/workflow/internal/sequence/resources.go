package sequence

import (
	"iter"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/flow"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A walker keeps within the resources that are no locks by keeping the way in which its first schedule passes their
// units from task to task. Each such passing is one more edge.

// fixedShare returns the share of the pending tasks that such edges may hold in place, or that have a choice of modes.
func fixedShare(m *model.Model) float64 {
	locks := isLock(m)
	isNoLock := func(need model.Need) bool { return !locks[need.Resource] }
	fixed := 0.0
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; len(t.Modes) > 1 || len(t.Own) > 0 || slices.ContainsFunc(t.Shared, isNoLock) {
			fixed++
		}
	}
	return fixed / float64(len(m.Pending))
}

// A resource is one of a node, or a shared one, whose node is None.
type resource struct{ node, index int }

// passResourcesOn makes each task wait for the earlier users of the units that it takes in a schedule.
func (w *Walker) passResourcesOn(s *model.Schedule) {
	flows := map[resource]*flow.Flow{}
	for _, b := range w.model.Begun {
		if b.Finish > w.model.Now {
			for units, own := range w.holdings(flows, b.Task) {
				units.TakeForBegun(own)
			}
		}
	}
	for _, i := range s.List {
		if w.tasks[i].time == 0 {
			continue
		}
		for units, own := range w.holdings(flows, i) {
			for _, user := range units.Take(own) {
				w.tasks[i].parents = append(w.tasks[i].parents, model.Edge{Task: user})
				w.tasks[user].children = append(w.tasks[user].children, model.Edge{Task: i})
			}
		}
	}
}

// holdings returns what task i holds of each resource that is no lock. It adds the flows that are missing.
func (w *Walker) holdings(flows map[resource]*flow.Flow, i int) iter.Seq2[*flow.Flow, flow.Holding] {
	m, node := w.model, w.nodeOf(i)
	demand := m.Demand(w.tasks[i].row)
	return func(yield func(*flow.Flow, flow.Holding) bool) {
		hold := func(id resource, amount, capacity int64) bool {
			if flows[id] == nil {
				flows[id] = flow.New(capacity)
			}
			return yield(flows[id], flow.Holding{Task: i, Amount: amount, Finish: w.tasks[i].finish})
		}
		for _, need := range demand.Shared {
			r := need.Resource
			if w.lockOf[r] == model.None && !hold(resource{model.None, r}, need.Amount, m.Shared[r]) {
				return
			}
		}
		for _, need := range demand.Own {
			r := need.Resource
			if !hold(resource{node, r}, need.Amount, m.Nodes[node].Capacity[r]) {
				return
			}
		}
	}
}

// isTiedToNode reports whether the edges that pass resources on would not cover a task on another node.
func (w *Walker) isTiedToNode(t *task, next placement) bool {
	demand := w.model.Demand(t.row)
	beginsToTakeTime := t.time == 0 && next.time > 0
	return len(demand.Own) > 0 || len(demand.Shared) > 0 && beginsToTakeTime
}
