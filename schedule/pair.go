package schedule

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
)

// A pair is what comes of running a task on a node.
type pair struct {
	time time.Duration // transfer, run and expected recoveries
	risk float64       // −ln of the probability of success
	cost float64       // the user's, in seconds
}

// traits is what pair needs of most nodes, packed so that a row of them stays in cache.
type traits struct {
	open    bool    // to every kind of task
	curved  bool    // whether the effect of failures is not in proportion to run time
	speed   float64 // 0 for 1
	perByte float64 // the time to fetch one

	// For each unit of transfer time and of run time:
	linkRisk, runRisk, recovery float64
}

func traitsOf(node *Node) traits {
	f := node.Failures
	t := traits{
		open:     !node.Closed && len(node.Kinds) == 0,
		curved:   f.FailureRate > 0 && f.Recoverable > 0 && (f.Restart || f.MaxRecoveries != nil),
		linkRisk: -node.Link.LogSuccess(1) / second,
	}
	if node.Speed != 1 {
		t.speed = node.Speed
	}
	if node.Bandwidth > 0 {
		t.perByte = second / node.Bandwidth
	}
	if !t.curved {
		outcome := f.Attempt(1)
		t.runRisk, t.recovery = -outcome.LogSuccess/second, outcome.Time-1
	}
	return t
}

// pair returns false if task i may not run on node j, even alone.
func (m *model) pair(i, j int) (pair, bool) {
	node := &m.traits[j]
	if (!node.open || m.pin[i] != none) && !m.admits(i, j) || !m.fits(m.room, i, j) {
		return pair{}, false
	}
	run, ok := m.runTime(i, j)
	if !ok {
		return pair{}, false
	}
	p, extra := pair{time: run, risk: node.runRisk * float64(run)}, node.recovery*float64(run)
	if node.curved {
		outcome := m.Nodes[j].Failures.Attempt(float64(run) / second)
		p.risk, extra = -outcome.LogSuccess, max(outcome.Time*second-float64(run), 0)
	}
	if extra > 0 && !(float64(run)+extra < math.MaxInt64) { // it would be restarted without end
		return pair{}, false
	}
	if size := m.Tasks[i].Input.Size; size > 0 && node.perByte > 0 && !slices.Contains(m.holders[i], j) {
		transfer := float64(size) * node.perByte
		p.risk, extra = p.risk+node.linkRisk*transfer, extra+transfer
	}
	if p.risk > maxWeight {
		p.risk = maxWeight
	}
	added, ok := duration(extra)
	if p.time += added; !ok || p.time < 0 {
		return pair{}, m.refuse(i, j, "the time with its transfer", run.Seconds()+extra/second, "at most 292 years, in seconds")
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
	if times := m.Tasks[i].Times; len(times) > 0 {
		return times[j], times[j] != Never
	}
	run, speed := m.Tasks[i].Duration, m.traits[j].speed
	if speed == 0 {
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
