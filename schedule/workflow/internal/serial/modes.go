package serial

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// DefaultModes returns, by task, the mode whose share of the budgets is kept for it until the generator chooses its
// mode. The caller must not change them.
func (l *Layout) DefaultModes() []int { return l.defaultModes }

// resetBalance works out what the modes of a schedule leave of the budgets. A task without a mode counts in its
// default mode.
func (g *Generator) resetBalance(s *model.Schedule) {
	m := g.model
	g.balance = append(g.balance[:0], m.Budgets...)
	if len(m.Budgets) == 0 || !m.HasModes() {
		return
	}
	for _, i := range m.Pending {
		if modes := m.Tasks[i].Modes; modes != nil {
			g.balance.Spend(modes[g.presentMode(s, i)])
		}
	}
}

// presentMode returns the mode of task i that the balance has paid for.
func (g *Generator) presentMode(s *model.Schedule, i int) int {
	if s.Mode[i] == model.None {
		return g.layout.defaultModes[i]
	}
	return s.Mode[i]
}

// placeInMode finds the placement of a task that has a choice of modes. If the task has no mode yet, it gets the mode
// of best merit that the budgets allow.
func (g *Generator) placeInMode(at *placement, s *model.Schedule, i int, ready int64) {
	modes := g.model.Tasks[i].Modes
	present := g.presentMode(s, i)
	g.placeRow(at, s, i, modes[present].Row, ready)
	if s.Mode[i] != model.None {
		return
	}

	best := present
	bestMerit := g.meritOfMode(*at, s, i)
	for k, mode := range modes {
		if k == present || !g.balance.Affords(modes[present], mode) {
			continue
		}
		var other placement
		g.placeRow(&other, s, i, mode.Row, ready)
		if rating := g.meritOfMode(other, s, i); rating.beats(bestMerit) {
			*at = other
			best = k
			bestMerit = rating
		}
	}
	g.balance.Switch(modes[present], modes[best])
	s.Mode[i] = best
}

// meritOfMode rates a placement of task i as if it finished later by what it takes from other tasks.
func (g *Generator) meritOfMode(at placement, s *model.Schedule, i int) merit {
	rating := g.meritOf(&at, s, i)
	if g.LoadWeight == 0 || at.finish >= model.Horizon {
		return rating
	}
	delay := g.LoadWeight * g.dominantShare(&at) * float64(at.time)
	rating.finish += int64(min(delay, model.Horizon))
	if !math.IsInf(g.TimeWeight, 1) {
		rating.cost += g.TimeWeight * delay
	}
	return rating
}

// dominantShare returns the largest share that a placement holds of its node's slots or of any resource.
func (g *Generator) dominantShare(at *placement) float64 {
	m := g.model
	node := &m.Nodes[m.Machines[at.machine].Node]
	demand := m.Demand(at.row)
	share := 1 / float64(node.Slots)
	for _, need := range demand.Own {
		share = max(share, float64(need.Amount)/float64(node.Capacity[need.Resource]))
	}
	for _, need := range demand.Shared {
		share = max(share, float64(need.Amount)/float64(m.Shared[need.Resource]))
	}
	return share
}
