package schedule

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// defaultMoveShare is the share of the kept plan's objective that it costs, by default, to move every task.
const defaultMoveShare = 0.1

// moveCost returns what the objective must fall by for each move away from the kept solution. It is 0 if
// there is no such solution.
func (pl planner) moveCost(kept solution) float64 {
	placed := len(kept.plan.Assignment) - len(kept.plan.Unplaced)
	if placed == 0 {
		return 0
	}
	if threshold := pl.problem.Objective.MoveThreshold; threshold != nil {
		return *threshold
	}
	return defaultMoveShare * kept.plan.Objective / float64(placed)
}

// chargeForMoves returns the planner that searches, and what it starts from. They are pl and initial if moves
// are free. Otherwise a move is a cost of its pair, so that the prices, the search and every comparison weigh
// it. Those prices prove nothing about a plan's own objective.
func (pl planner) chargeForMoves(initial initialSolutions) (planner, initialSolutions) {
	cost := pl.moveCost(initial.kept)
	if cost == 0 {
		return pl, initial
	}

	// A task could have stayed on its node if the kept solution has it there.
	stay := slices.Clone(pl.previous.Node)
	for i, j := range initial.kept.assignment.Node {
		if j != stay[i] {
			stay[i] = none
		}
	}
	pl.model = pl.model.WithMoveCost(stay, cost)

	initial.best = pl.better(initial.kept, initial.best)

	request := pricing.Request{Placed: initial.best.assignment.Placed(), Incumbent: math.Inf(1), Rough: true}
	if !initial.best.plan.crowded() {
		request.Incumbent = pl.objective(initial.best) * timing.Second
	}
	initial.prices, initial.pairs = pricing.Relax(pl.model, pl.clock, request)
	return pl, initial
}
