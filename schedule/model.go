package schedule

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/metasched/metasched"
)

// Inside the package, times and costs are float64 nanoseconds. Sums of whole
// nanoseconds are exact up to 104 days, so equal loads compare as equal.
const second = float64(time.Second)

// none is the node of a task that is left out.
const none = -1

var infinity = math.Inf(1)

// A model is a valid Problem with its names resolved. It answers what a task costs
// on a node and keeps no table of the answers, which for a large problem would not
// fit in memory.
type model struct {
	Problem
	makespanWeight float64
	riskPrice      float64 // Risk·τ in seconds; the survey sets it

	pin     []int   // of each task, or none
	holders [][]int // of each task's input
	slots   []slotOrder
	demands

	bare  bool                  // a pair depends on nothing but its run time
	fault atomic.Pointer[error] // the first bad answer of a user's func
}

func newModel(p Problem) (*model, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	m := &model{
		Problem:        p,
		makespanWeight: *cmp.Or(p.Objective.Makespan, new(1.0)),
		pin:            make([]int, len(p.Tasks)),
		holders:        make([][]int, len(p.Tasks)),
		demands:        newDemands(p),
	}
	m.bare = m.resources == 0 && p.Objective.Cost == nil
	index := make(map[string]int, len(p.Nodes))
	for j := range p.Nodes {
		node := &p.Nodes[j]
		if node.Name != "" {
			index[node.Name] = j
		}
		m.slots = append(m.slots, newSlotOrder(node, len(p.Tasks)))
		m.bare = m.bare && !node.Closed && len(node.Kinds) == 0 && node.Bandwidth == 0 && node.Failures.FailureRate == 0
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		m.pin[i] = none
		if task.Pin != "" {
			m.pin[i], m.bare = index[task.Pin], false
		}
		for _, name := range task.Input.Nodes {
			if j, ok := index[name]; ok {
				m.holders[i] = append(m.holders[i], j)
			}
		}
	}
	return m, nil
}

// hasPairCosts reports whether the objective has terms that belong to pairs.
func (m *model) hasPairCosts() bool { return m.Objective.Risk > 0 || m.Objective.Cost != nil }

// A pair is what comes of running a task on a node.
type pair struct {
	time time.Duration // transfer, run and expected recoveries
	risk float64       // −ln of the probability of success
	cost float64       // the user's, in seconds
}

// pair returns false if task i may not run on node j, even alone.
func (m *model) pair(i, j int) (pair, bool) {
	task, node := &m.Tasks[i], &m.Nodes[j]
	if !m.admits(i, j) || !m.fits(m.room, i, j) {
		return pair{}, false
	}
	run, ok := m.runTime(i, j)
	if !ok {
		return pair{}, false
	}
	p, extra := pair{time: run}, 0.0
	if node.Bandwidth > 0 && task.Input.Size > 0 && !slices.Contains(m.holders[i], j) {
		extra = float64(task.Input.Size) / node.Bandwidth
		p.risk -= node.Link.LogSuccess(extra)
	}
	if node.Failures.FailureRate > 0 {
		seconds := float64(run) / second
		outcome := node.Failures.Attempt(seconds)
		extra += max(outcome.Time-seconds, 0)
		p.risk -= outcome.LogSuccess
	}
	p.risk = min(p.risk, maxWeight)
	added, ok := duration(extra * second)
	if p.time += added; !ok || p.time < 0 {
		return pair{}, m.refuse(i, j, "the time with transfer and recoveries", run.Seconds()+extra, "at most 292 years, in seconds")
	}
	if m.Objective.Cost != nil {
		if p.cost = m.Objective.Cost(i, j); !(p.cost >= 0 && p.cost <= maxWeight) {
			return pair{}, m.refuse(i, j, "Objective.Cost", p.cost, "0 to 1e+30")
		}
	}
	return p, true
}

// admits reports whether node j is open to task i by its state, pins and kinds.
func (m *model) admits(i, j int) bool {
	node := &m.Nodes[j]
	return !node.Closed && (m.pin[i] == none || m.pin[i] == j) &&
		(len(node.Kinds) == 0 || slices.Contains(node.Kinds, m.Tasks[i].Kind))
}

func (m *model) runTime(i, j int) (time.Duration, bool) {
	if m.Time != nil {
		run, ok := m.Time(i, j)
		if ok && run < 0 {
			return 0, m.refuse(i, j, "Problem.Time", run.Seconds(), "at least 0 seconds")
		}
		return run, ok
	}
	run, speed := m.Tasks[i].Duration, m.Nodes[j].Speed
	if speed == 0 || speed == 1 {
		return run, true
	}
	scaled, ok := duration(float64(run) / speed)
	return scaled, ok || m.refuse(i, j, "Duration over Speed", run.Seconds()/speed, "at most 292 years, in seconds")
}

// refuse notes a figure that is out of range, and returns false.
func (m *model) refuse(i, j int, what string, value float64, want string) bool {
	if m.fault.Load() == nil {
		m.fault.CompareAndSwap(nil, new(metasched.Invalidf("schedule: %s on %s: %s is %v, want %s",
			item("task", i, m.Tasks[i].Name), item("node", j, m.Nodes[j].Name), what, value, want)))
	}
	return false
}

func (m *model) err() error {
	if fault := m.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// measure returns the time of task i on node j, +Inf if it may not run there, and
// what the pair adds to the objective.
func (m *model) measure(i, j int) (time, cost float64) {
	if m.bare {
		if run, ok := m.runTime(i, j); ok {
			return float64(run), 0
		}
	} else if p, ok := m.pair(i, j); ok {
		return float64(p.time), (m.riskPrice*p.risk + p.cost) * second
	}
	return infinity, 0
}

// A row holds what measure says of one task on every node.
type row struct{ times, costs []float64 }

func (m *model) newRow() row {
	return row{make([]float64, len(m.Nodes)), make([]float64, len(m.Nodes))}
}

func (m *model) fill(r row, i int) {
	direct := m.Time
	for j := range r.times {
		// The largest problems spend most of their time here, so their case is
		// spared two calls.
		if m.bare && direct != nil {
			if run, ok := direct(i, j); !ok {
				r.times[j] = infinity
				continue
			} else if run >= 0 {
				r.times[j] = float64(run)
				continue
			}
		}
		r.times[j], r.costs[j] = m.measure(i, j)
	}
}

// byPriority returns the tasks from the highest priority down. Within a priority
// they are in the order that tie gives, and then in their own.
func (m *model) byPriority(tie func(a, b int) int) []int {
	order := make([]int, len(m.Tasks))
	priority := make([]int, len(m.Tasks)) // a Task is too large to sort by
	for i := range order {
		order[i], priority[i] = i, m.Tasks[i].Priority
	}
	slices.SortFunc(order, func(a, b int) int {
		if priority[a] != priority[b] {
			return cmp.Compare(priority[b], priority[a])
		}
		return cmp.Or(tie(a, b), a-b)
	})
	return order
}

// asGiven is the tie-break that keeps tasks in their own order.
func asGiven(_, _ int) int { return 0 }

// descending is the tie-break that puts the task with the larger figure first.
func descending(figures []float64) func(a, b int) int {
	return func(a, b int) int { return cmp.Compare(figures[b], figures[a]) }
}
