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

// A Generator makes schedules. It holds the scratch space of one goroutine.
type Generator struct {
	// TimeWeight is what an unassigned task would pay to finish a nanosecond sooner. At +Inf the task ignores prices.
	TimeWeight float64

	// Interrupt, if not nil, is asked now and then whether to give up. The schedule then costs +Inf.
	Interrupt func() bool

	model    *model.Model
	layout   *Layout
	profiles []profile.Profile
	machines []model.SlotState // the last task on each machine

	// In a backward pass, time runs from the end of the schedule, and children come first.
	backward         bool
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
	}
	if w := l.model.Weights; w.Priced {
		g.TimeWeight = w.Makespan + w.Response
	}
	return g
}

// Generate works out the times and the cost of a schedule from its list and its machines, and sorts the list by start.
// A task that is unassigned, or whose machine cannot run it, gets the best machine that it can have at its turn.
func (g *Generator) Generate(s *model.Schedule) {
	g.resetForward()
	g.placeAll(s)
	g.complete(s)
}

// resetForward prepares a forward pass.
func (g *Generator) resetForward() {
	g.backward = false
	copy(g.machines, g.layout.machines)
	g.resetProfiles(0)
}

// resetProfiles frees everything but what the running tasks and the calendars take. The time of a backward pass counts
// back from end, which a forward pass ignores.
func (g *Generator) resetProfiles(end int64) {
	inPassTime := func(from, to int64) (int64, int64) {
		if g.backward {
			return max(end-to, 0), end - from
		}
		return from, to
	}

	l := g.layout
	for k := range g.profiles {
		g.profiles[k].Reset(l.capacity[k], l.guard[k], l.minDemand[k], profile.DefaultLimits)
	}
	for _, r := range l.running {
		if from, to := inPassTime(g.model.Now, r.finish); from < to {
			g.profiles[r.profile].Reserve(from, to, r.amount)
		}
	}
	for j := range g.model.Nodes {
		for _, period := range g.model.Nodes[j].Calendar {
			if from, to := inPassTime(period.Start, period.End); from < to {
				g.profiles[l.firstProfile(j)].Block(from, to)
			}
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

	// The task keeps its machine, unless it has none, cannot run there, or finds the node closed for good.
	at := placement{machine: s.Machine[i], time: model.None}
	if at.machine != model.None {
		at.time = g.model.Pair(i, g.model.Machines[at.machine].Node).Time
	}
	if at.time != model.None {
		at.start = g.earliest(s, i, at, ready, model.Horizon)
	}
	if at.time == model.None || at.finish() >= model.Horizon {
		at = g.bestPlacement(s, i, ready)
	}

	j := g.model.Machines[at.machine].Node
	finish := min(at.finish(), model.Horizon)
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
		g.reserve(i, j, at)
	}
	return true
}

// interrupted polls Interrupt if that is due at index k of the list, and reports whether to give up.
func (g *Generator) interrupted(k int) bool {
	return (k+1)%tasksPerPoll == 0 && g.Interrupt != nil && g.Interrupt()
}

// reserve takes what task i needs on node j from the profiles, and makes it the last task on its machine.
func (g *Generator) reserve(i, j int, at placement) {
	finish := at.finish()
	for _, u := range g.layout.sharedUse[i] {
		g.profiles[u.word].Reserve(at.start, finish, u.amount)
	}
	for _, u := range g.layout.ownUse[i] {
		g.profiles[g.layout.firstProfile(j)+u.word].Reserve(at.start, finish, u.amount)
	}
	g.machines[at.machine] = model.SlotState{Finish: finish, Kind: g.model.Tasks[i].Kind}
}

// complete sets the makespan and the cost after a forward pass, and sorts the list by start.
func (g *Generator) complete(s *model.Schedule) {
	s.Makespan = max(s.Makespan, g.layout.lastBegunFinish)
	s.Cost = g.model.Objective(s)
	if s.Makespan < model.Horizon {
		g.sorter.Sort(s.List, s.Start)
	}
}
