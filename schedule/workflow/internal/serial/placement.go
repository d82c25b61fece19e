package serial

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A placement is a machine for a task, with the task's start and its run time there.
type placement struct {
	machine     int
	start, time int64
}

func (p placement) finish() int64 { return p.start + p.time }

// predecessors returns the edges to the tasks that come before task i in the direction of the pass.
func (g *Generator) predecessors(i int) []model.Edge {
	if g.backward {
		return g.model.Tasks[i].Children
	}
	return g.model.Tasks[i].Parents
}

// ready returns when a task could start if no data had to pass.
func (g *Generator) ready(s *model.Schedule, i int) int64 {
	ready := g.model.Tasks[i].Release
	if g.backward {
		ready = g.backwardRelease[i]
	}
	for _, e := range g.predecessors(i) {
		ready = max(ready, s.Finish[e.Task]+e.Lag)
	}
	return ready
}

// bestPlacement chooses a machine for a task by the generator's time weight.
func (g *Generator) bestPlacement(s *model.Schedule, i int, ready int64) placement {
	if math.IsInf(g.TimeWeight, 1) {
		return g.fastestPlacement(s, i, ready)
	}
	return g.cheapestPlacement(s, i, ready)
}

// fastestPlacement returns the placement that finishes first.
func (g *Generator) fastestPlacement(s *model.Schedule, i int, ready int64) placement {
	m := g.model
	var best placement
	bestFinish := int64(math.MaxInt64)
	for _, machine := range m.Tasks[i].Machines {
		at := placement{machine: machine, time: m.Pair(i, m.Machines[machine].Node).Time}
		if at.time == model.None {
			continue
		}

		tooLate := min(bestFinish-at.time, model.Horizon)
		at.start = g.earliest(s, i, at, ready, tooLate)
		if at.finish() < bestFinish {
			best = at
			bestFinish = at.finish()
		}
	}
	return best
}

// cheapestPlacement returns the placement with the lowest sum of prices, tardiness and weighted finish. In a tie, it
// returns the placement that finishes first.
func (g *Generator) cheapestPlacement(s *model.Schedule, i int, ready int64) placement {
	m := g.model
	t := &m.Tasks[i]
	var best placement
	bestFinish := int64(math.MaxInt64)
	bestCost := math.Inf(1)
	for _, machine := range t.Machines {
		j := m.Machines[machine].Node
		pair := m.Pair(i, j)
		if pair.Time == model.None {
			continue
		}

		at := placement{machine: machine, time: pair.Time}
		at.start = g.earliest(s, i, at, ready, model.Horizon)
		finish := at.finish()
		cost := math.MaxFloat64
		if finish < model.Horizon {
			price := m.Weights.Price(pair) + m.TransferPrice(s, i, j)
			cost = price + g.TimeWeight*float64(finish) + t.Tardiness(finish)
		}

		if cost < bestCost || (cost == bestCost && finish < bestFinish) {
			best = at
			bestFinish = finish
			bestCost = cost
		}
	}
	return best
}

// earliest returns the first time, from start on, at which task i can start on a placement's machine. If that is limit
// or later, it may return any time from limit on.
//
// It runs for every task on every machine that is tried, so its three steps are not calls of their own.
func (g *Generator) earliest(s *model.Schedule, i int, at placement, start, limit int64) int64 {
	m := g.model
	machine := m.Machines[at.machine]

	// Wait for the data.
	if m.Transfers && start < limit {
		for _, e := range g.predecessors(i) {
			from, to := s.Node[e.Task], machine.Node
			if g.backward {
				from, to = to, from
			}
			start = max(start, s.Finish[e.Task]+m.Delay(e, from, to))
		}
	}
	if at.time == 0 {
		return start // a milestone waits for nothing else
	}

	// Wait for the set-up. On a machine with set-ups, tasks follow each other as they do in the list.
	if machine.Slot != model.None {
		last := g.machines[at.machine]
		from, to := last.Kind, m.Tasks[i].Kind
		if g.backward {
			from, to = to, from
		}
		start = max(start, last.Finish+m.Nodes[machine.Node].Setups.Between(from, to))
	}

	// Wait for room. The profiles take turns to put the start off, until all of them agree on it.
	own := g.layout.ownUse[i]
	shared := g.layout.sharedUse[i]
	firstOwn := g.layout.firstProfile(machine.Node)
	profiles := len(own) + len(shared)
	turn := 0
	agreed := 0
	for agreed < profiles && start < limit {
		var u use
		if turn < len(own) {
			u = use{word: firstOwn + own[turn].word, amount: own[turn].amount}
		} else {
			u = shared[turn-len(own)]
		}
		if later := g.profiles[u.word].Earliest(start, at.time, u.amount, limit); later > start {
			start = later
			agreed = 0
		}
		agreed++

		turn++
		if turn == profiles {
			turn = 0
		}
	}
	return start
}
