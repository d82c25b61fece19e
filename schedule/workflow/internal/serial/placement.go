package serial

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A placement is a machine and a row for a task, with the task's times there.
type placement struct {
	machine, row  int
	time          int64 // of its work, without pauses
	start, finish int64
}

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

// placeRow finds the placement of task i in one of its rows. The task keeps its machine, unless it has none or cannot
// run there, or unless the node closes too soon and another does not.
func (g *Generator) placeRow(at *placement, s *model.Schedule, i, row int, ready int64) {
	*at = placement{machine: s.Machine[i], row: row, time: model.None}
	if at.machine != model.None {
		at.time = g.model.Pair(row, g.model.Machines[at.machine].Node).Time
	}
	if at.time != model.None {
		g.setTimes(at, s, i, ready, model.Horizon)
	}

	switch {
	case at.time == model.None || at.finish >= model.Horizon:
		*at = g.bestPlacement(s, i, row, ready)
		if g.model.HasDeadlines() && g.shouldMove(at, i) {
			g.stranded++
		}
	case g.model.HasDeadlines() && g.shouldMove(at, i):
		g.rescue(at, s, i, ready)
	}
}

// rescue moves a placement of task i to another node, if it can keep its limit there.
func (g *Generator) rescue(at *placement, s *model.Schedule, i int, ready int64) {
	other := g.bestPlacement(s, i, at.row, ready)
	if g.overrun(&other) > 0 {
		g.stranded++
		return
	}
	*at = other
	g.rescued++
}

// shouldMove reports whether a forward pass has placed task i past the closing of a node, though it has other nodes.
func (g *Generator) shouldMove(at *placement, i int) bool {
	node := &g.model.Nodes[g.model.Machines[at.machine].Node]
	outlastsNode := at.time > 0 && at.finish > node.OwnCalendar().Closes()
	return !g.backward && outlastsNode && g.model.Tasks[i].Choices > 1
}

// overrun returns how long after its limit a placement finishes. A backward pass knows of no limits.
func (g *Generator) overrun(at *placement) int64 {
	switch {
	case at.finish >= model.Horizon:
		return math.MaxInt64
	case g.backward || !g.model.HasDeadlines():
		return 0
	}
	return max(at.finish-g.model.Limit(at.row, g.model.Machines[at.machine].Node), 0)
}

// A merit ranks placements: by their overrun, then by their cost, and then by their finish. Lower is better.
type merit struct {
	overrun int64
	cost    float64
	finish  int64
}

var worstMerit = merit{overrun: math.MaxInt64, cost: math.Inf(1), finish: math.MaxInt64}

func (a merit) beats(b merit) bool {
	switch {
	case a.overrun != b.overrun:
		return a.overrun < b.overrun
	case a.cost != b.cost:
		return a.cost < b.cost
	}
	return a.finish < b.finish
}

// meritOf rates a placement of task i. Its cost is the sum of prices, tardiness and weighted finish, or 0 if the time
// weight is infinite.
func (g *Generator) meritOf(at *placement, s *model.Schedule, i int) merit {
	rating := merit{overrun: g.overrun(at), finish: at.finish}
	if math.IsInf(g.TimeWeight, 1) || at.finish >= model.Horizon {
		return rating
	}

	m := g.model
	j := m.Machines[at.machine].Node
	price := m.Weights.Price(m.Pair(at.row, j)) + m.TransferPrice(s, i, j)
	rating.cost = price + g.TimeWeight*float64(at.finish) + m.Tasks[i].Tardiness(at.finish)
	return rating
}

// bestPlacement chooses the machine of best merit for task i in one of its rows.
func (g *Generator) bestPlacement(s *model.Schedule, i, row int, ready int64) placement {
	m := g.model
	fastest := math.IsInf(g.TimeWeight, 1)
	var best placement
	bestMerit := worstMerit
	for _, machine := range m.Tasks[i].Machines {
		pair := m.Pair(row, m.Machines[machine].Node)
		at := placement{machine: machine, row: row, time: pair.Time}
		if at.time == model.None {
			continue
		}

		onlySoonerWins := fastest && bestMerit.overrun == 0
		tooLate := int64(model.Horizon)
		switch {
		case onlySoonerWins:
			tooLate = best.finish - at.time
		case bestMerit.overrun == 0:
			tooLate = g.finishCosting(bestMerit.cost, m.Weights.Price(pair)) - at.time
		}
		if ready >= tooLate && bestMerit.overrun == 0 {
			continue
		}
		g.setTimes(&at, s, i, ready, tooLate)
		if onlySoonerWins && at.finish >= best.finish {
			continue
		}

		if rating := g.meritOf(&at, s, i); rating.beats(bestMerit) {
			best = at
			bestMerit = rating
		}
	}
	return best
}

// finishCosting returns a finish from which on a placement with the given price surely costs more than some cost.
func (g *Generator) finishCosting(cost, price float64) int64 {
	const rounding = 1e-9
	if g.TimeWeight == 0 {
		return model.Horizon
	}
	finish := (cost*(1+rounding) - price) / g.TimeWeight
	return int64(min(max(finish, -1), model.Horizon)) + 2
}

// setTimes gives a placement of task i its first possible start, from the given one on, and its finish. If that start
// is limit or later, it may give any start from limit on.
func (g *Generator) setTimes(at *placement, s *model.Schedule, i int, start, limit int64) {
	m := g.model
	machine := m.Machines[at.machine]

	// Wait for the data.
	switch {
	case !m.Transfers || start >= limit:
	case m.Fetching:
		at.time = m.WithFetch(at.row, machine.Node, at.time, m.FetchTime(i, machine.Node, s.Node))
	default:
		for _, e := range g.predecessors(i) {
			from, to := s.Node[e.Task], machine.Node
			if g.backward {
				from, to = to, from
			}
			start = max(start, s.Finish[e.Task]+m.Delay(e, from, to))
		}
	}
	if at.time == 0 {
		at.start = start // a milestone waits for nothing else
		at.finish = start
		return
	}

	// Wait for the set-up. On a machine with set-ups, tasks follow each other as they do in the list.
	if machine.Slot != model.None {
		if g.inGaps {
			g.fitGap(at, m.Tasks[i].Kind, start, limit)
			return
		}
		last := g.machines[at.machine]
		from, to := last.Kind, m.Tasks[i].Kind
		if g.backward {
			from, to = to, from
		}
		start = max(start, last.Finish+m.Nodes[machine.Node].Setups.Between(from, to))
	}
	g.fit(at, machine.Node, start, limit)
}

// fit gives a placement on node j the first start, from the given one on, that its calendar and the resources allow.
func (g *Generator) fit(at *placement, j int, start, limit int64) {
	m := g.model
	if m.HasBreaks() && start < limit && m.Calendar(at.row, j).HasBreaks() {
		g.fitCalendar(at, j, start, limit)
		return
	}
	if start < limit {
		start = g.firstRoom(at, j, start, limit)
	}
	at.start = start
	at.finish = start + at.time
}

// firstRoom returns the first time, from start on, at which node j and the shared resources have room for a placement
// that does not pause. If that is limit or later, it may return any time from limit on.
//
// The profiles take turns to put the start off, until all of them agree on it.
func (g *Generator) firstRoom(at *placement, j int, start, limit int64) int64 {
	own := g.layout.ownUse[at.row]
	shared := g.layout.sharedUse[at.row]
	firstOwn := g.layout.firstProfile(j)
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
