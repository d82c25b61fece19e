package execution

import (
	"cmp"
	"errors"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// The reasons for which a run gives up a task that has not failed.
var (
	errNoNode  = errors.New("no node is left on which it can finish")
	errBudget  = errors.New("too little is left of a budget")
	errHorizon = errors.New("it would not finish within 36 years")
)

// An Entry is where and when a plan has a task. Its Slot is model.None if any will do.
type Entry struct {
	Row, Node, Slot int
	Start           int64
}

// A plan has an entry for each task. One that has started keeps its last, in case it has to run again.
type plan struct {
	entries []Entry

	// factors says by how much the estimates on each node were taken to be off.
	factors []float64

	// stale is set once anything has happened that the plan did not expect.
	stale bool

	// unaffordable is set if a failure has left too little of a budget for the planned modes.
	unaffordable bool

	// prices is as from [Run.prices], or nil until it is needed.
	prices []float64

	// credit is the work that planning may still do. Events add to it, and a plan is made only if it is not below 0.
	credit float64

	// workPerTask is the least work of the last search, for each task that it planned.
	workPerTask float64
}

func newPlan(tasks, nodes int) plan {
	return plan{
		entries: slices.Repeat([]Entry{{Row: model.None, Slot: model.None}}, tasks),
		factors: slices.Repeat([]float64{1}, nodes),
	}
}

// compare orders two tasks by their planned starts.
func (p *plan) compare(a, b int) int {
	return cmp.Or(cmp.Compare(p.entries[a].Start, p.entries[b].Start), a-b)
}

// canAffordReplan reports whether the events have paid for the last plan, and the next would not hold the run up.
func (r *Run) canAffordReplan() bool {
	work := r.plan.workPerTask * float64(r.unresolved-len(r.running))
	return r.plan.credit >= 0 && work <= maxWorkPerPlan*max(r.config.Effort, 1)
}

// overspends reports whether the waiting tasks' planned modes need more than is left of a budget.
func (r *Run) overspends() bool {
	left := slices.Clone(r.cluster.balance)
	for i, e := range r.plan.entries {
		if r.tasks[i].status != Waiting {
			continue
		}
		for _, need := range r.model.Spends(e.Row) {
			left[need.Resource] -= need.Amount
		}
	}
	return slices.Min(left) < 0
}

func (r *Run) earnCredit() { r.plan.credit = min(r.plan.credit+r.config.Effort*workPerEvent, 0) }

// Adopt gives the run its first plan, which has an entry for every task. The run adapts it to its own rules.
func (r *Run) Adopt(entries []Entry) {
	var estimates []int64
	for i, e := range entries {
		if r.tasks[i].status == Waiting {
			estimates = append(estimates, r.estimate(e.Row, e.Node).Time)
		}
	}
	if len(estimates) > 0 {
		slices.Sort(estimates)
		r.errors.typical = float64(estimates[len(estimates)/2])
	}

	copy(r.plan.entries, entries)
	slices.SortFunc(r.ready, r.plan.compare)
	r.replan()
	r.plan.credit = 0
}

// estimate returns the pair of a row and node j as the problem gives it. Its time is model.None if an attempt can no
// longer be made there.
func (r *Run) estimate(row, j int) model.Pair {
	unfit := model.Pair{Time: model.None}
	avoided := slices.Contains(r.tasks[r.model.TaskOf(row)].failedOn, j)
	if r.cluster.nodes[j].closed || avoided || !r.cluster.affords(row) {
		return unfit
	}
	pair, err := r.config.Pair(row, j)
	if err != nil || pair.Time == model.None {
		return unfit
	}
	if c := r.model.Calendar(row, j); c.Closes() < model.Horizon && !r.fitsBeforeClosing(c, pair.Time) {
		return unfit
	}
	return pair
}

// pair is estimate, corrected by what the run has learnt.
func (r *Run) pair(row, j int) model.Pair {
	pair := r.estimate(row, j)
	if pair.Time != model.None {
		pair.Time = r.corrected(row, j, pair.Time)
	}
	return pair
}

func (r *Run) fitsBeforeClosing(c *calendar.Calendar, work int64) bool {
	if !c.Admits(work) {
		return false
	}
	_, finish := c.Earliest(r.now, work)
	return finish <= c.Closes()
}

// replan plans the waiting tasks anew, starting from the plan that it has. It gives up those that cannot run any more.
func (r *Run) replan() {
	r.correctEstimates()
	for {
		r.giveUpUnfit()
		m, err := r.remainder()
		if unfit, ok := errors.AsType[model.UnfitError](err); ok { // the problem's funcs have changed their answers
			r.giveUp(unfit.Task, errNoNode)
			continue
		}
		if len(m.Pending) == 0 {
			return
		}

		s := r.bestSchedule(m)
		if s.Makespan < model.Horizon {
			r.enter(m, s)
			return
		}
		unending := slices.IndexFunc(s.List, func(i int) bool { return s.Finish[i] >= model.Horizon })
		r.giveUp(s.List[max(unending, 0)], errHorizon)
	}
}

// giveUpUnfit gives up each waiting task that fits no node, not even one on which it has failed.
func (r *Run) giveUpUnfit() {
	for _, i := range r.model.Pending {
		t := &r.tasks[i]
		if t.status != Waiting || r.fitsSomewhere(i) {
			continue
		}
		t.failedOn = nil
		switch {
		case r.fitsSomewhere(i):
		case !slices.ContainsFunc(r.rowsOf(i), r.cluster.affords):
			r.giveUp(i, errBudget)
		default:
			r.giveUp(i, errNoNode)
		}
	}
}

func (r *Run) fitsSomewhere(i int) bool {
	if planned := r.plan.entries[i]; r.estimate(planned.Row, planned.Node).Time != model.None {
		return true
	}
	for _, row := range r.rowsOf(i) {
		for j := range r.model.Nodes {
			if r.estimate(row, j).Time != model.None {
				return true
			}
		}
	}
	return false
}

// rowsOf returns the row of each of a task's modes.
func (r *Run) rowsOf(i int) []int {
	modes := r.model.Tasks[i].Modes
	if modes == nil {
		return []int{i}
	}
	rows := make([]int, len(modes))
	for k, mode := range modes {
		rows[k] = mode.Row
	}
	return rows
}

// remainder returns the model of the waiting tasks. Its only error is for a task that fits no node.
func (r *Run) remainder() (*model.Model, error) {
	progress := model.Progress{
		Now:     r.now,
		Pending: make([]int, 0, r.unresolved),
		Begun:   make([]model.Begun, 0, len(r.tasks)-r.unresolved+len(r.running)),
		Rows:    make([]int, len(r.tasks)),
		Release: r.retryAt,
		Balance: r.cluster.balance,
		Slots:   r.slotStates(),
	}
	for _, i := range r.model.Pending {
		switch r.tasks[i].status {
		case Waiting:
			progress.Pending = append(progress.Pending, i)
		case Running, Finished:
			a := r.Latest(i)
			begun := model.Begun{Task: i, Node: a.Node, Slot: a.Slot, Start: a.Start, Finish: a.Finish}
			progress.Begun = append(progress.Begun, begun)
			progress.Rows[i] = a.Row
		}
	}

	m := r.model.Remainder(progress)
	weight := r.loadWeight()
	m.Weights.Priced = m.Weights.Priced || weight > 0
	prices := r.prices()
	pair := func(row, j int) (model.Pair, error) {
		pair := r.pair(row, j)
		pair.Cost += weight * prices[j] * float64(pair.Time)
		return pair, nil
	}
	return m, m.SetPairs(pair, r.config.MaxPairs)
}

// slotStates returns the last attempt, running or ended, of each slot on the nodes with set-ups.
func (r *Run) slotStates() map[model.SlotID]model.SlotState {
	states := map[model.SlotID]model.SlotState{}
	for j := range r.cluster.nodes {
		if r.model.Nodes[j].Setups.Empty() {
			continue
		}
		for s, slot := range r.cluster.nodes[j].slots {
			states[model.SlotID{Node: j, Slot: s}] = slot.SlotState
		}
	}
	for _, k := range r.running {
		if a := &r.attempts[k]; !r.model.Nodes[a.Node].Setups.Empty() && !a.keepsKind {
			id := model.SlotID{Node: a.Node, Slot: a.Slot}
			states[id] = model.SlotState{Finish: a.Finish, Kind: r.model.Tasks[a.Task].Kind}
		}
	}
	return states
}

// enter makes a schedule of a remainder the plan.
func (r *Run) enter(m *model.Model, s *model.Schedule) {
	for _, i := range m.Pending {
		machine := m.Machines[s.Machine[i]]
		r.plan.entries[i] = Entry{Row: m.Row(s, i), Node: machine.Node, Slot: machine.Slot, Start: s.Start[i]}
	}
	slices.SortFunc(r.ready, r.plan.compare)
	r.plan.stale = false
	r.plan.unaffordable = false
}
