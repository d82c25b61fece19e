package schedule

import (
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// initialSolutions is all that is known before a search.
type initialSolutions struct {
	incumbent solution // the best of the greedy rules, which depends on the problem alone
	kept      solution // as much of the previous plan as can be kept, if there is one
	best      solution // the best of those two and the caller's starts

	starts []model.Assignment // all of them, the incumbent last
	prices *pricing.Result    // for the tasks that best places
	pairs  *pricing.Pairs
}

// initialSolutions returns the solutions that need no search, as yet without prices. Each of the caller's
// starts has a node for every task.
func (pl planner) initialSolutions(starts [][]int) (initialSolutions, error) {
	var initial initialSolutions

	// Of equal plans the earliest is kept, so a start is given up only for a gain. A start that fails the
	// check is passed over.
	add := func(s solution) {
		if s.exists() {
			initial.best = pl.better(initial.best, s)
			initial.starts = append(initial.starts, s.assignment)
		}
	}

	if pl.previous != nil {
		initial.kept, _ = pl.check(greedy.Complete(pl.model, *pl.previous))
		add(initial.kept)
	}
	for _, nodes := range starts {
		start, _ := pl.check(greedy.OnNodes(pl.model, nodes))
		add(start)
	}

	incumbent, err := pl.greedyIncumbent()
	if err != nil {
		return initialSolutions{}, err
	}
	initial.incumbent = incumbent
	add(incumbent)
	return initial, nil
}

// searchStarts leaves out an incumbent that is far from the bound, where nothing but time counts:
// prices build a better start then, and this one would only take up a chain and memory.
func (initial initialSolutions) searchStarts(m *model.Model) []model.Assignment {
	const far = 1.02
	if m.MakespanOnly() && initial.incumbent.plan.Objective*timing.Second > far*initial.prices.Bound {
		return initial.starts[:len(initial.starts)-1]
	}
	return initial.starts
}
