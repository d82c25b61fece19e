package search

import (
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/sequence"
	"github.com/metasched/metasched/schedule/workflow/internal/tabu"
)

// DefaultSolver returns the best solver for the space's problem, given the best schedule so far. The methods that may
// suit the problem race, so one that is nearly a job shop still goes to tabu search, unless another does better.
func (s *Space) DefaultSolver(best *model.Schedule) metasched.Solver {
	t := s.traitsOf(best)
	finishesCount := t.ordered && !t.mostlyMakespan
	if finishesCount && s.previous == nil && s.suitsJobOrder(best) {
		return hybrid.Then(jobAnnealing{s}, s.race(t)).WithShares(jobOrderShare, 1-jobOrderShare)
	}
	return s.race(t)
}

// race returns the methods that may suit a problem.
func (s *Space) race(t traits) metasched.Solver {
	var race hybrid.Race
	enter := func(suits bool, solver metasched.Solver) {
		if suits {
			race = append(race, solver)
		}
	}
	m := s.model
	onGraph := tabu.Suits(m)
	sequences := s.previous == nil && sequence.Suits(m)

	enter(s.flowShop != nil && t.mostlyMakespan, method{ls.Solver{}, operators{newLocalSearch: s.newIteratedGreedy}})
	dueAsTails := t.ordered && !t.resources && m.Weights.Response == 0
	enter(onGraph && (t.mostlyMakespan || dueAsTails), method{ga.Solver{}, s.graphOperators()})
	if jobShop := onGraph && s.makespanAlone() && t.shop && t.ordered && !t.setups; jobShop {
		return unlessAlone(race)
	}

	// On other objectives, justification leads in a short trial and then falls behind annealing.
	justifies := t.mostlyMakespan && (t.resources || !t.shop || !sequences)
	enter(justifies || m.HasModes(), method{ga.Solver{}, s.listOperators()})
	if project := s.isProject() && !onGraph; project && len(race) > 0 {
		return unlessAlone(race)
	}

	enter(sequences, sequenceAnnealing{s})
	gapsMatter := t.resources || !t.mostlyMakespan && t.ordered
	enter(gapsMatter || !sequences, method{sa.Solver{}, operators{}})
	return unlessAlone(race)
}

func unlessAlone(race hybrid.Race) metasched.Solver {
	if len(race) == 1 {
		return race[0]
	}
	return race
}

// traits are what decides which methods may suit a problem.
type traits struct {
	mostlyMakespan bool // that term makes up most of the objective
	shop           bool // the tasks compete only for nodes that run one at a time
	ordered        bool // most tasks wait for another
	setups         bool
	resources      bool // a task needs some, or has modes
}

func (s *Space) traitsOf(best *model.Schedule) traits {
	m := s.model
	var waiting, needy int
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		waiting += min(len(t.Parents), 1)
		needy += min(len(t.Shared)+len(t.Own)+len(t.Modes), 1)
	}
	severalSlots := slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return n.Slots > 1 })
	return traits{
		mostlyMakespan: 2*m.Weights.Makespan*float64(best.Makespan) >= best.Cost || best.Makespan >= model.Horizon,
		shop:           !severalSlots && len(m.Shared) == 0,
		ordered:        2*waiting >= len(m.Pending),
		setups:         m.HasSetups(),
		resources:      needy > 0,
	}
}
