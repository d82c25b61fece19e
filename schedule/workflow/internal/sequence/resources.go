package sequence

import (
	"cmp"
	"slices"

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

// A flow holds the units of a resource.
type flow struct {
	unused   int64
	holdings []holding // by finish
}

// A holding is an amount whose latest user is a task.
type holding struct {
	task   int
	amount int64
}

// passResourcesOn makes each task wait for the earlier users of the units that it takes in a schedule.
func (w *Walker) passResourcesOn(s *model.Schedule) {
	m := w.model
	flows := map[resource]*flow{}
	take := func(i, node int, needs []model.Need, capacity []int64, begun bool) {
		for _, need := range needs {
			if node == model.None && w.lockOf[need.Resource] != model.None {
				continue
			}
			id := resource{node, need.Resource}
			if flows[id] == nil {
				flows[id] = &flow{unused: capacity[need.Resource]}
			}
			w.take(flows[id], holding{i, need.Amount}, begun)
		}
	}
	takeAll := func(i int, begun bool) {
		demand := m.Demand(w.tasks[i].row)
		take(i, model.None, demand.Shared, m.Shared, begun)
		take(i, s.Node[i], demand.Own, m.Nodes[s.Node[i]].Capacity, begun)
	}
	for _, b := range m.Begun {
		if b.Finish > m.Now {
			takeAll(b.Task, true)
		}
	}
	for _, i := range s.List {
		if w.tasks[i].time > 0 {
			takeAll(i, false)
		}
	}
}

// take gives a task the units that are free soonest. Tasks that have begun wait for none, and if they overdraw the
// resource its units stay with those that finish last.
func (w *Walker) take(f *flow, h holding, begun bool) {
	if begun {
		w.hold(f, h)
	}
	missing := h.amount - min(h.amount, f.unused)
	f.unused -= h.amount - missing
	for missing > 0 {
		first := &f.holdings[0]
		if !begun {
			w.tasks[h.task].parents = append(w.tasks[h.task].parents, model.Edge{Task: first.task})
			w.tasks[first.task].children = append(w.tasks[first.task].children, model.Edge{Task: h.task})
		}
		taken := min(missing, first.amount)
		missing -= taken
		first.amount -= taken
		if first.amount == 0 {
			f.holdings = f.holdings[1:]
		}
	}
	if !begun {
		w.hold(f, h)
	}
}

func (w *Walker) hold(f *flow, h holding) {
	at, _ := slices.BinarySearchFunc(f.holdings, h, func(a, b holding) int {
		return cmp.Compare(w.tasks[a.task].finish, w.tasks[b.task].finish)
	})
	f.holdings = slices.Insert(f.holdings, at, h)
}

// isTiedToNode reports whether the edges that pass resources on would not cover a task on another node.
func (w *Walker) isTiedToNode(t *task, next placement) bool {
	demand := w.model.Demand(t.row)
	beginsToTakeTime := t.time == 0 && next.time > 0
	return len(demand.Own) > 0 || len(demand.Shared) > 0 && beginsToTakeTime
}
