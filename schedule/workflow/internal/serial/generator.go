// Package serial turns lists of tasks into schedules by the serial generation scheme: each task in turn starts as
// early as those before it allow, in a gap between them if one has room. Some list gives an optimal schedule.
package serial

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/profile"
)

// A Generator holds the scratch space of one goroutine.
type Generator struct {
	// TimeWeight is what a task whose machine is open would pay to finish a nanosecond sooner. At +Inf it ignores prices.
	TimeWeight float64

	// Interrupt, if not nil, is asked now and then whether to give up. The schedule then costs +Inf.
	Interrupt func() bool

	model    *model.Model
	layout   *Layout
	profiles []profile.Profile
	machines []model.SlotState

	// In a backward pass, time runs from the end of the schedule, and children come first.
	backward bool
	release  []int64
	mirror   *model.Schedule

	sorter Sorter
}

// NewGenerator returns a generator whose timeWeight suits the objective.
func NewGenerator(l *Layout) *Generator {
	g := &Generator{model: l.model, layout: l, profiles: make([]profile.Profile, len(l.capacity)), TimeWeight: math.Inf(1)}
	if w := l.model.Weights; w.Priced {
		g.TimeWeight = w.Makespan + w.Response
	}
	return g
}

// Generate gives a schedule with a list and machines its times and its cost, and sorts the list by start. A task
// whose machine is open, or cannot run it, gets the best one that it can have at its turn.
func (g *Generator) Generate(s *model.Schedule) {
	g.reset(false, 0)
	g.pass(s)
	g.finish(s)
}

func (g *Generator) finish(s *model.Schedule) {
	s.Makespan = max(s.Makespan, g.layout.floor)
	if s.Cost = g.model.Objective(s); s.Makespan < model.Horizon {
		g.sorter.Sort(s.List, s.Start)
	}
}

// reset leaves only what the running tasks and the calendars take. A backward pass sees that from the given end.
func (g *Generator) reset(backward bool, end int64) {
	l := g.layout
	g.backward, g.machines = backward, append(g.machines[:0], l.machines...)
	if backward {
		clear(g.machines)
	}
	span := func(from, to int64) (int64, int64) {
		if backward {
			return max(end-to, 0), end - from
		}
		return from, to
	}
	for k := range g.profiles {
		g.profiles[k].Reset(l.capacity[k], l.guard[k], l.least[k], profile.DefaultLimits)
	}
	for _, r := range l.running {
		if from, to := span(g.model.Now, r.finish); from < to {
			g.profiles[r.profile].Reserve(from, to, r.amount)
		}
	}
	for j := range g.model.Nodes {
		for _, period := range g.model.Nodes[j].Calendar {
			if from, to := span(period.Start, period.End); from < to {
				g.profiles[l.firstProfile(j)].Block(from, to)
			}
		}
	}
}

// pass places the tasks of the list. If one reaches the horizon, it is the last to be placed.
func (g *Generator) pass(s *model.Schedule) {
	s.Makespan = 0
	for k := range s.List {
		if !g.place(s, k) {
			return
		}
	}
}

// place places the task at an index of the list, and reports whether to go on.
func (g *Generator) place(s *model.Schedule, k int) bool {
	const tasksPerLook = 256
	i := s.List[k]
	at, ready := placement{machine: s.Machine[i]}, g.ready(s, i)
	if at.machine != model.None {
		at.time = g.model.Pair(i, g.model.Machines[at.machine].Node).Time
	}
	if at.machine == model.None || at.time == model.None {
		at = g.choose(s, i, ready)
	} else if at.start = g.earliest(s, i, at, ready, model.Horizon); at.start+at.time >= model.Horizon { // its node has closed
		at = g.choose(s, i, ready)
	}
	j, finish := g.model.Machines[at.machine].Node, min(at.start+at.time, model.Horizon)
	s.Machine[i], s.Node[i], s.Start[i], s.Finish[i], s.Makespan = at.machine, j, at.start, finish, max(s.Makespan, finish)
	if finish == model.Horizon || k%tasksPerLook == tasksPerLook-1 && g.Interrupt != nil && g.Interrupt() {
		s.Makespan = model.Horizon
		return false
	}
	if at.time > 0 {
		g.reserve(i, j, at)
	}
	return true
}

type placement struct {
	machine     int
	start, time int64
}

func (g *Generator) before(i int) []model.Edge {
	if g.backward {
		return g.model.Tasks[i].Children
	}
	return g.model.Tasks[i].Parents
}

// ready returns when a task could start if no data had to pass.
func (g *Generator) ready(s *model.Schedule, i int) int64 {
	ready := g.model.Tasks[i].Release
	if g.backward {
		ready = g.release[i]
	}
	for _, e := range g.before(i) {
		ready = max(ready, s.Finish[e.Task]+e.Lag)
	}
	return ready
}

// choose returns the placement with the lowest sum of price, tardiness and timeWeight times finish, and
// of those the one that finishes first.
func (g *Generator) choose(s *model.Schedule, i int, ready int64) placement {
	m, t := g.model, &g.model.Tasks[i]
	best, bestFinish, bestValue := placement{}, int64(math.MaxInt64), math.Inf(1)
	for _, machine := range t.Machines {
		j := m.Machines[machine].Node
		pair := m.Pair(i, j)
		if pair.Time == model.None {
			continue
		}
		at, value := placement{machine: machine, time: pair.Time}, 0.0
		if math.IsInf(g.TimeWeight, 1) {
			at.start = g.earliest(s, i, at, ready, min(bestFinish-at.time, model.Horizon))
		} else if at.start = g.earliest(s, i, at, ready, model.Horizon); at.start+at.time >= model.Horizon {
			value = math.MaxFloat64
		} else {
			finish := at.start + at.time
			value = m.Weights.Price(pair) + m.TransferPrice(s, i, j) + g.TimeWeight*float64(finish) + t.DueWeight*float64(max(finish-t.Due, 0))
		}
		if finish := at.start + at.time; value < bestValue || value == bestValue && finish < bestFinish {
			best, bestFinish, bestValue = at, finish, value
		}
	}
	return best
}

// earliest returns the start of a placement, or any time from limit on if it is that late.
func (g *Generator) earliest(s *model.Schedule, i int, at placement, start, limit int64) int64 {
	m, machine := g.model, g.model.Machines[at.machine]
	if m.Transfers && start < limit {
		for _, e := range g.before(i) {
			from, to := s.Node[e.Task], machine.Node
			if g.backward {
				from, to = to, from
			}
			start = max(start, s.Finish[e.Task]+m.Delay(e, from, to))
		}
	}
	if at.time == 0 {
		return start
	}
	if machine.Slot != model.None { // with set-ups, tasks follow each other as they do in the list
		from, to := g.machines[at.machine].Kind, m.Tasks[i].Kind
		if g.backward {
			from, to = to, from
		}
		start = max(start, g.machines[at.machine].Finish+m.Nodes[machine.Node].Setups.Between(from, to))
	}

	// The profiles take turns until all agree.
	shared, own, first := g.layout.sharedUse[i], g.layout.ownUse[i], g.layout.firstProfile(machine.Node)
	for k, agreed, all := 0, 0, len(shared)+len(own); agreed < all && start < limit; agreed++ {
		var u use
		if k < len(own) {
			u = use{first + own[k].word, own[k].amount}
		} else {
			u = shared[k-len(own)]
		}
		if later := g.profiles[u.word].Earliest(start, at.time, u.amount, limit); later > start {
			start, agreed = later, 0
		}
		if k++; k == all {
			k = 0
		}
	}
	return start
}

func (g *Generator) reserve(i, j int, at placement) {
	finish := at.start + at.time
	for _, u := range g.layout.sharedUse[i] {
		g.profiles[u.word].Reserve(at.start, finish, u.amount)
	}
	for _, u := range g.layout.ownUse[i] {
		g.profiles[g.layout.firstProfile(j)+u.word].Reserve(at.start, finish, u.amount)
	}
	g.machines[at.machine] = model.SlotState{Finish: finish, Kind: g.model.Tasks[i].Kind}
}
