package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// traits are what decides which methods may suit a problem.
type traits struct {
	mostlyMakespan bool // that term makes up most of the objective
	shop           bool // the tasks compete only for nodes that run one at a time
	ordered        bool // most tasks wait for another
	resources      bool // a task needs some, or has modes
	nearlyJobShop  bool // it has little that a flexible job shop lacks
}

func (s *Space) traitsOf(best *model.Schedule) traits {
	m := s.model
	waiting := s.shareOfTasks(func(i int) bool { return len(m.Tasks[i].Parents) > 0 })
	needy := s.shareOfTasks(func(i int) bool {
		t := &m.Tasks[i]
		return len(t.Shared)+len(t.Own)+len(t.Modes) > 0
	})
	onSeveralSlots := s.shareOfTasks(func(i int) bool { return m.Nodes[best.Node[i]].Slots > 1 })
	severalSlots := slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return n.Slots > 1 })

	t := traits{
		mostlyMakespan: 2*m.Weights.Makespan*float64(best.Makespan) >= best.Cost || best.Makespan >= model.Horizon,
		shop:           !severalSlots && len(m.Shared) == 0,
		ordered:        waiting >= 0.5,
		resources:      needy > 0,
	}
	slotsAlone := needy <= fewTasks && onSeveralSlots <= fewTasks || t.shop && !m.HasSetups()
	t.nearlyJobShop = t.ordered && t.mostlyMakespan && slotsAlone && s.hasShortSetups(best) && s.nearlyMakespanAlone(best)
	return t
}

// shareOfTasks returns the share of the pending tasks that have some property.
func (s *Space) shareOfTasks(has func(task int) bool) float64 {
	count := 0
	for _, i := range s.model.Pending {
		if has(i) {
			count++
		}
	}
	return float64(count) / float64(max(len(s.model.Pending), 1))
}

// hasShortSetups pairs each task, on its node in a schedule, with an arbitrary one. The schedule's own set-ups would
// say too little, since a rule may have avoided the long ones.
func (s *Space) hasShortSetups(schedule *model.Schedule) bool {
	const stride = 7919 // a prime, which keeps the pairs from following a pattern of the input
	m := s.model
	var setups, work float64
	for k, i := range m.Pending {
		other := m.Pending[int64(k+1)*stride%int64(len(m.Pending))]
		setups += float64(m.Nodes[schedule.Node[i]].Setups.Between(m.Tasks[other].Kind, m.Tasks[i].Kind))
		work += m.Tasks[i].MeanTime
	}
	return setups <= shortSetups*work
}

// nearlyMakespanAlone reports whether the objective has little more than the makespan and a few due times.
func (s *Space) nearlyMakespanAlone(schedule *model.Schedule) bool {
	m := s.model
	makespan := m.Weights.Makespan * float64(schedule.Makespan)
	prices := schedule.Cost - makespan
	due := 0.0
	for i := range m.Tasks {
		prices -= m.Tasks[i].Tardiness(schedule.Finish[i])
		if m.Tasks[i].DueWeight > 0 {
			due++
		}
	}
	fewDue := due <= max(1, fewDueTasks*float64(len(m.Tasks)))
	return s.previous == nil && fewDue && prices <= smallPrices*makespan
}
