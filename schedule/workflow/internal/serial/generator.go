// Package serial turns lists of tasks into schedules by the serial generation scheme: each task in turn starts as
// early as the tasks before it allow, in a gap between them if one has room. Some list gives an optimal schedule.
package serial

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/profile"
)

// tasksPerPoll is how many tasks are placed between two calls of Generator.Interrupt.
const tasksPerPoll = 256

// maxPasses is the most forward passes that it takes to generate a schedule.
const maxPasses = 4

// A Generator makes schedules. It holds the scratch space of one goroutine.
type Generator struct {
	// TimeWeight is what an unassigned task would pay to finish a nanosecond sooner. At +Inf the task ignores prices.
	TimeWeight float64

	// LoadWeight is what a task without a mode would wait to hold the whole of a resource for a nanosecond less.
	LoadWeight float64

	// Interrupt, if not nil, is asked now and then whether to give up. The schedule then costs +Inf.
	Interrupt func() bool

	model    *model.Model
	layout   *Layout
	profiles []profile.Profile
	machines []model.SlotState // the last task on each machine

	inGaps   bool        // see GenerateInGaps
	bookings [][]booking // by machine, and then by start

	balance   model.Balance // what the modes of the schedule leave of the budgets
	fullSpans map[searchClass]span

	// Of the tasks that have outlasted a node in this pass, and could run on another:
	stranded, rescued int

	// In a backward pass, time runs from the end of the schedule, and children come first.
	backward         bool
	backwardEnd      int64
	backwardRelease  []int64
	backwardSchedule *model.Schedule

	sorter Sorter
}

// NewGenerator returns a generator whose time weight suits the objective.
func NewGenerator(l *Layout) *Generator {
	g := &Generator{
		TimeWeight: math.Inf(1),
		model:      l.model,
		layout:     l,
		profiles:   make([]profile.Profile, len(l.capacity)),
		machines:   make([]model.SlotState, len(l.machines)),
		fullSpans:  map[searchClass]span{},
	}
	if w := l.model.Weights; w.Priced {
		g.TimeWeight = w.Makespan + w.Response
	}
	return g
}

// Generate works out the times and the cost of a schedule from its list and its machines, and sorts the list by start.
// A task that is unassigned, or whose machine cannot run it, gets the best machine that it can have at its turn. A task
// without a mode gets the best that the budgets allow. Limits and budgets may be broken, which sets the violation.
func (g *Generator) Generate(s *model.Schedule) {
	// A task that outlasts its node may find another once the list is sorted. Further passes make sure that generating
	// the result again changes nothing.
	for pass := range maxPasses {
		g.resetForward(s)
		g.placeAll(s)
		g.complete(s)
		settled := g.stranded == 0 || (pass > 0 && g.rescued == 0)
		if settled || s.Makespan >= model.Horizon {
			return
		}
	}
}

// resetForward prepares a forward pass over a schedule.
func (g *Generator) resetForward(s *model.Schedule) {
	g.backward = false
	g.stranded = 0
	g.rescued = 0
	g.resetBalance(s)
	copy(g.machines, g.layout.machines)
	g.resetProfiles(0)
	if g.inGaps {
		g.resetBookings()
	}
}

// resetProfiles frees everything but what the running tasks take. The time of a backward pass counts back
// from end, which a forward pass ignores.
func (g *Generator) resetProfiles(end int64) {
	inPassTime := func(from, to int64) (int64, int64) {
		if g.backward {
			return max(end-to, 0), end - from
		}
		return from, to
	}

	clear(g.fullSpans)
	l := g.layout
	for k := range g.profiles {
		g.profiles[k].Reset(l.capacity[k], l.guard[k], l.minDemand[k], profile.DefaultLimits)
	}
	for _, r := range l.running {
		if from, to := inPassTime(g.model.Now, r.finish); from < to {
			g.profiles[r.profile].Reserve(from, to, r.amount)
		}
	}
}

// placeAll places the tasks of the list. It stops after a task that reaches the horizon.
func (g *Generator) placeAll(s *model.Schedule) {
	s.Makespan = 0
	for k := range s.List {
		ok := g.place(s, k)
		if !ok {
			return
		}
	}
}

// place places the task at index k of the list. It returns false, and sets the makespan to the horizon, if the task
// reaches the horizon or the generator is interrupted.
func (g *Generator) place(s *model.Schedule, k int) bool {
	i := s.List[k]
	ready := g.ready(s, i)

	var at placement
	if s.Mode == nil || g.model.Tasks[i].Modes == nil {
		g.placeRow(&at, s, i, i, ready)
	} else {
		g.placeInMode(&at, s, i, ready)
	}

	j := g.model.Machines[at.machine].Node
	finish := min(at.finish, model.Horizon)
	s.Machine[i] = at.machine
	s.Node[i] = j
	s.Start[i] = at.start
	s.Finish[i] = finish
	s.Makespan = max(s.Makespan, finish)

	if finish == model.Horizon || g.interrupted(k) {
		s.Makespan = model.Horizon
		return false
	}
	if at.time > 0 {
		g.reserve(i, j, &at)
	}
	return true
}

// interrupted polls Interrupt if that is due at index k of the list, and reports whether to give up.
func (g *Generator) interrupted(k int) bool {
	return (k+1)%tasksPerPoll == 0 && g.Interrupt != nil && g.Interrupt()
}

// reserve takes what task i needs on node j from the profiles, and makes it the last task on its machine.
func (g *Generator) reserve(i, j int, at *placement) {
	for _, u := range g.layout.sharedUse[at.row] {
		g.profiles[u.word].Reserve(at.start, at.finish, u.amount)
	}
	for _, u := range g.layout.ownUse[at.row] {
		g.profiles[g.layout.firstProfile(j)+u.word].Reserve(at.start, at.finish, u.amount)
	}
	g.machines[at.machine] = model.SlotState{Finish: at.finish, Kind: g.model.Tasks[i].Kind}
	if g.inGaps && g.model.Machines[at.machine].Slot != model.None {
		g.book(at, g.model.Tasks[i].Kind)
	}
}

// complete sets the makespan, the cost and the violation after a forward pass, and sorts the list by start.
func (g *Generator) complete(s *model.Schedule) {
	s.Makespan = max(s.Makespan, g.layout.lastBegunFinish)
	g.model.Score(s, g.balance)
	if s.Makespan < model.Horizon {
		g.sorter.Sort(s.List, s.Start)
	}
}
