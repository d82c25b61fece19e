package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/insertion"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// Rules returns the greedy rules that need more than a generator. One that does not suit the model returns nil.
// Call them before the space is shared.
func (s *Space) Rules(heft *model.Schedule) (rules []serial.Rule) {
	if shop := insertion.NewShop(s.model); shop != nil {
		rules = append(rules, func() *model.Schedule { return s.byInsertion(shop, heft) })
	}
	if s.model.HasSetups() {
		rules = append(rules, s.inWholeFamilies)
	}
	return rules
}

// byInsertion returns the schedule of NEH, or nil unless one order of the jobs suits all the nodes. If it does, the
// default solver then searches such orders too.
func (s *Space) byInsertion(shop *insertion.Shop, heft *model.Schedule) *model.Schedule {
	const margin = 1.05 // by which that order may end later than HEFT
	order := shop.NEH()
	if float64(order.Makespan()-s.model.Now) > margin*float64(heft.Makespan-s.model.Now) {
		return nil
	}
	s.flowShop = shop
	return s.newWorker().inOrder(order)
}

// inWholeFamilies runs the tasks of each kind together on one machine, the kind with the most work first, each where it
// would finish first.
func (s *Space) inWholeFamilies() *model.Schedule {
	m := s.model
	families := map[int][]int{}
	work := map[int]float64{}
	for _, i := range m.Pending {
		kind := m.Tasks[i].Kind
		families[kind] = append(families[kind], i)
		work[kind] += m.Tasks[i].MeanTime
	}
	largestFirst := func(a, b int) int { return cmp.Or(cmp.Compare(work[b], work[a]), a-b) }

	w := s.newWorker()
	states := m.MachineStates()
	for rank, kind := range slices.SortedFunc(maps.Keys(families), largestFirst) {
		machine := placeFamily(m, families[kind], states)
		for _, i := range families[kind] {
			w.keys[i] = int64(rank)
			w.schedule.Machine[i] = machine
		}
	}
	w.listByKeys(w.schedule)
	w.generator.Generate(w.schedule)
	return w.schedule
}

// placeFamily gives a family to the machine that would finish it first, and updates that machine's state.
// It returns None if no machine can run all of it.
func placeFamily(m *model.Model, family []int, states []model.SlotState) int {
	first := &m.Tasks[family[0]]
	best, soonest := model.None, int64(model.Horizon)
	for _, machine := range first.Machines {
		j := m.Machines[machine].Node
		finish := states[machine].Finish + m.Nodes[j].Setups.Between(states[machine].Kind, first.Kind)
		for k := 0; k < len(family) && finish < soonest; k++ {
			if time := m.Pair(family[k], j).Time; time != model.None {
				finish += time
			} else {
				finish = model.Horizon
			}
		}
		if finish < soonest {
			best = machine
			soonest = finish
		}
	}
	if best != model.None {
		states[best] = model.SlotState{Finish: soonest, Kind: first.Kind}
	}
	return best
}
