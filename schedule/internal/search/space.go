// Package search turns a scheduling problem into a [metasched.Problem].
//
// A [Space] is the vectors and their cost. [Candidates] is a space that prices have narrowed to
// a few options for each task, with a walker and a builder that the prices guide.
package search

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

const none = model.None

var infinity = math.Inf(1)

// A Space is a problem in the form that searches work on. Position i is task i, and
// its values are the task's options: the slots that it may take.
type Space struct {
	model *model.Model

	// Only the slots that tasks may take are listed. The last is no real slot: it holds the tasks
	// that are left out.
	slots      []slot
	options    []option
	first      []int32 // task i has the options from first[i] up to first[i+1]
	maxOptions int     // the most options that a task has
	order      []int   // the tasks by priority: the order in which they claim room

	omissions omissions

	byTime  []int32   // the options, by slot and then shortest first; only for response time
	rank    []int32   // each option's index in byTime
	simple  bool      // a cost depends on nothing but the sums of times
	scratch sync.Pool // of *sums
}

type slot struct {
	node, rank int
	nodeSlots  int32 // how many slots the node has; they are adjacent, by rank
	ready      float64
}

type option struct {
	slot, task int32
	time, cost float64
}

// Plain returns the space in which a task's options are all the slots that can run it, in
// order. It returns nil if the clock expires first.
func Plain(m *model.Model, c clock.Clock) *Space {
	counts := make([]int, m.Nodes)
	for j := range counts {
		counts[j] = min(m.Slots[j].Count, m.Tasks)
	}
	s, _ := newSpace(m, counts)

	row := m.NewRow()
	var options []option
	for i := range m.Tasks {
		if c.ExpiredAt(i, len(s.slots)) {
			return nil
		}
		m.Fill(row, i)
		options = options[:0]
		for l, slot := range s.slots[:s.unplacedSlot()] {
			if j := slot.node; row.Times[j] < infinity {
				o := option{slot: int32(l), task: int32(i), time: row.Times[j], cost: row.Costs[j]}
				options = append(options, o)
			}
		}
		s.addTask(options)
	}
	s.complete()
	return s
}

// newSpace returns a space without options, with counts[j] slots on node j. It also returns the
// first slot of each node.
func newSpace(m *model.Model, counts []int) (s *Space, firstSlot []int32) {
	s = &Space{model: m, first: make([]int32, 1, m.Tasks+1), simple: m.MakespanOnly()}
	for j, count := range counts {
		firstSlot = append(firstSlot, int32(len(s.slots)))
		for rank := range count {
			ready := m.Slots[j].Ready(rank)
			s.slots = append(s.slots, slot{node: j, rank: rank, nodeSlots: int32(count), ready: ready})
			s.simple = s.simple && ready == 0
		}
	}
	s.slots = append(s.slots, slot{node: none})
	return s, firstSlot
}

// countSlots raises each node's count of slots to what the assignments use.
func countSlots(counts []int, assignments ...model.Assignment) {
	for _, a := range assignments {
		for i, j := range a.Node {
			if j != none {
				counts[j] = max(counts[j], a.Rank[i]+1)
			}
		}
	}
}

// addTask gives the next task its options. If it has none, it gets the option to be left out.
func (s *Space) addTask(options []option) {
	if len(options) == 0 {
		options = append(options, option{slot: s.unplacedSlot(), task: int32(len(s.first) - 1)})
	}
	s.options = append(s.options, options...)
	s.maxOptions = max(s.maxOptions, len(options))
	s.first = append(s.first, int32(len(s.options)))
}

// complete works out what follows from the options.
func (s *Space) complete() {
	s.scratch.New = func() any { return newSums(s) }
	if s.model.Resources.Count > 0 {
		s.order = s.model.ByPriority(nil)
		s.omissions = newOmissions(s)
	}
	if s.model.Response > 0 {
		s.rankByTime()
	}
}

// rankByTime sets byTime and rank.
func (s *Space) rankByTime() {
	s.byTime = make([]int32, len(s.options))
	for o := range s.byTime {
		s.byTime[o] = int32(o)
	}
	slices.SortFunc(s.byTime, func(a, b int32) int {
		x, y := &s.options[a], &s.options[b]
		return cmp.Or(int(x.slot-y.slot), cmp.Compare(x.time, y.time), int(a-b))
	})

	s.rank = make([]int32, len(s.options))
	for at, o := range s.byTime {
		s.rank[o] = int32(at)
	}
}

// Problem returns the space with no accelerators.
func (s *Space) Problem() metasched.Problem {
	sizes := make([]int, s.model.Tasks)
	for i := range sizes {
		sizes[i] = len(s.optionsOf(i))
	}
	return metasched.Problem{Sizes: sizes, Cost: s.cost}
}

// DefaultEvaluations returns a budget that takes about as long whatever the features.
func (s *Space) DefaultEvaluations() int64 {
	m := s.model
	slotDoublings := math.Log2(max(float64(len(s.slots))/effortlessSlots, 1))
	effort := 1 + slotEffort*slotDoublings + resourceEffort*math.Sqrt(float64(m.Resources.Count))
	if m.Response > 0 {
		effort += responseEffort
	}
	plainBudget := max(defaultMoves/float64(m.Tasks), minEvaluations)
	return int64(min(math.Ceil(plainBudget/effort), maxEvaluations))
}

// unplacedSlot returns the slot of the tasks that are left out.
func (s *Space) unplacedSlot() int32 { return int32(len(s.slots) - 1) }

func (s *Space) optionsOf(task int) []option { return s.options[s.first[task]:s.first[task+1]] }

// nodeOf returns the node of an option, or none.
func (s *Space) nodeOf(o option) int { return s.slots[o.slot].node }
