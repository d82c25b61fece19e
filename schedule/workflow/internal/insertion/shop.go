// Package insertion shortens the makespan of a flow shop, or of anything near one, by ordering whole jobs. Each node
// then serves the jobs in that one order. The methods are NEH (Nawaz, Enscore and Ham) and iterated greedy (Ruiz and
// Stützle), with Taillard's way to price all of a job's insertions at once.
//
// It knows of releases, lags, transfers and set-ups. It does not know of resources, calendars, or nodes that run
// several tasks at once, so for a model with those it solves a relaxation.
package insertion

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A Shop is a model's tasks as jobs. Goroutines may share it.
type Shop struct {
	model     *model.Model
	jobs      [][]operation
	setups    []*model.Setups // by node, or nil if no node has any
	idle      int             // the index, after the nodes', of a column that holds no operation up
	meanTime  float64
	startedAt []model.SlotState // by column
}

// An operation is a task as a step of its job.
type operation struct {
	column        int // its node, if it must queue for one
	time, delay   int64
	release, tail int64 // the least time before its start, and after its finish
	task, kind    int
}

// NewShop returns nil unless the model has several jobs, and most of its tasks are bound to a node of one slot.
func NewShop(m *model.Model) *Shop {
	s := &Shop{model: m, idle: len(m.Nodes)}
	columns := make([]int, len(m.Tasks))
	bound := 0
	for _, i := range m.Pending {
		columns[i] = s.columnOf(i)
		if columns[i] != s.idle {
			bound++
		}
	}
	if 2*bound <= len(m.Pending) {
		return nil
	}
	chains := coverByChains(m)
	if len(chains) < 2 || 2*len(chains) > len(m.Pending) {
		return nil
	}

	s.addJobs(chains, columns)
	s.addNodes()
	return s
}

func (s *Shop) columnOf(i int) int {
	m := s.model
	t := &m.Tasks[i]
	if t.Choices > 1 || t.MinTime == 0 {
		return s.idle
	}
	for _, machine := range t.Machines {
		if j := m.Machines[machine].Node; m.Pair(i, j).Time != model.None && m.Nodes[j].Slots == 1 {
			return j
		}
	}
	return s.idle
}

// coverByChains puts each pending task in one path of the graph. An edge that is the only one at both its ends is
// taken first, and then one that is the only one at either, so that a stray dependency does not break a job in two.
func coverByChains(m *model.Model) (chains [][]int) {
	next := slices.Repeat([]int{model.None}, len(m.Tasks))
	follows := make([]bool, len(m.Tasks))
	for mostSharedEnds := range 3 {
		for _, i := range m.Pending {
			for _, e := range m.Tasks[i].Children {
				sharedEnds := min(len(m.Tasks[i].Children)-1, 1) + min(len(m.Tasks[e.Task].Parents)-1, 1)
				if sharedEnds <= mostSharedEnds && next[i] == model.None && !follows[e.Task] {
					next[i] = e.Task
					follows[e.Task] = true
				}
			}
		}
	}
	for _, first := range m.Pending {
		if follows[first] {
			continue
		}
		var chain []int
		for i := first; i != model.None; i = next[i] {
			chain = append(chain, i)
		}
		chains = append(chains, chain)
	}
	return chains
}

// addJobs turns the edges between jobs into releases and tails.
func (s *Shop) addJobs(chains [][]int, columns []int) {
	m := s.model
	delay := func(e model.Edge, parent, child int) int64 {
		if columns[parent] == s.idle || columns[child] == s.idle {
			return e.Lag
		}
		return m.Delay(e, columns[parent], columns[child])
	}
	finishes := make([]int64, len(m.Tasks))
	for _, b := range m.Begun {
		finishes[b.Task] = b.Finish
		columns[b.Task] = b.Node
	}
	operations := make([]operation, len(m.Tasks))
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		o := operation{column: columns[i], time: t.MinTime, release: t.Release, task: i, kind: t.Kind}
		for _, e := range t.Parents {
			o.release = max(o.release, finishes[e.Task]+delay(e, e.Task, i))
		}
		finishes[i] = min(o.release+o.time, model.Horizon)
		operations[i] = o
		s.meanTime += float64(o.time) / float64(len(m.Pending))
	}
	for _, i := range slices.Backward(m.Pending) {
		for _, e := range m.Tasks[i].Children {
			child := &operations[e.Task]
			operations[i].tail = min(max(operations[i].tail, delay(e, i, e.Task)+child.time+child.tail), model.Horizon)
		}
	}

	for _, chain := range chains {
		job := make([]operation, len(chain))
		for k, i := range chain {
			job[k] = operations[i]
			for _, e := range m.Tasks[i].Parents {
				if k > 0 && e.Task == chain[k-1] {
					job[k].delay = max(job[k].delay, delay(e, e.Task, i))
				}
			}
		}
		s.jobs = append(s.jobs, job)
	}
}

func (s *Shop) addNodes() {
	m := s.model
	states := m.SlotStates()
	setups := make([]*model.Setups, len(m.Nodes)+1)
	s.startedAt = make([]model.SlotState, len(m.Nodes)+1)
	for j := range m.Nodes {
		s.startedAt[j] = states[model.SlotID{Node: j}]
		if !m.Nodes[j].Setups.Empty() {
			setups[j] = &m.Nodes[j].Setups
			s.setups = setups
		}
	}
}

// setup returns the set-up between two kinds in a column.
func (s *Shop) setup(column, from, to int) int64 {
	if s.setups == nil || s.setups[column] == nil {
		return 0
	}
	return s.setups[column].Between(from, to)
}
