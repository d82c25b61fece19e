package search

import (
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
	finishesCount := !t.mostlyMakespan || best.Overrun > 0
	if finishesCount && t.ordered && s.previous == nil && s.suitsJobOrder() {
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
	if onGraph && t.nearlyJobShop { // annealing would lead in a short trial, and then fall behind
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
