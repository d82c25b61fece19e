package schedule

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// A space is a problem in the form that searches work on. Position i is task i, and
// its values are the task's options: the lanes that it may take.
type space struct {
	*setup

	// A lane is a slot that has options. The last lane is no slot at all: it holds the
	// tasks that are left out.
	lanes   []lane
	options []option
	first   []int32 // task i has the options from first[i] up to first[i+1]
	widest  int     // the most options that a task has
	order   []int   // the tasks by priority: the order in which they claim room

	// A cost is the objective plus penalty for each point of the tasks that are
	// crowded out. The penalty is a power of two, and above every objective.
	points  []float64
	penalty float64

	byTime  []int32   // the options, by lane and then shortest first; only for response time
	rank    []int32   // each option's index in byTime
	simple  bool      // a cost depends on nothing but the sums of times
	scratch sync.Pool // of *tally
}

type lane struct {
	node, rank int
	siblings   int32 // how many lanes the node has; they are adjacent, by rank
	ready      float64
}

type option struct {
	lane, task int32
	time, cost float64
}

func (s *space) outside() int32 { return int32(len(s.lanes) - 1) }

func (s *space) optionsOf(task int) []option { return s.options[s.first[task]:s.first[task+1]] }

func (s *space) sizes() []int {
	sizes := make([]int, len(s.Tasks))
	for i := range sizes {
		sizes[i] = len(s.optionsOf(i))
	}
	return sizes
}

// newSpace returns a space without options, with so many lanes on each node, and the
// first lane of each node.
func (s *setup) newSpace(counts []int) (sp *space, firstLane []int32) {
	sp = &space{setup: s, first: make([]int32, 1, len(s.Tasks)+1)}
	sp.simple = s.resources == 0 && !s.hasPairCosts() && s.Objective.Response == 0
	for j, count := range counts {
		firstLane = append(firstLane, int32(len(sp.lanes)))
		for rank := range count {
			ready := s.slots[j].ready(rank)
			sp.lanes = append(sp.lanes, lane{j, rank, int32(count), ready})
			sp.simple = sp.simple && ready == 0
		}
	}
	sp.lanes = append(sp.lanes, lane{node: none})
	return sp, firstLane
}

// addTask gives the next task its options, or none but to be left out.
func (s *space) addTask(options []option) {
	if len(options) == 0 {
		options = append(options, option{lane: s.outside(), task: int32(len(s.first) - 1)})
	}
	s.options, s.widest = append(s.options, options...), max(s.widest, len(options))
	s.first = append(s.first, int32(len(s.options)))
}

// complete works out what follows from the options.
func (s *space) complete() {
	s.scratch.New = func() any {
		return &tally{work: make([]float64, len(s.lanes)), count: make([]int32, len(s.lanes)), left: slices.Clone(s.room)}
	}
	if s.resources > 0 {
		s.order = s.byPriority(asGiven)
		s.weighOmissions()
	}
	if s.Objective.Response > 0 {
		s.byTime, s.rank = make([]int32, len(s.options)), make([]int32, len(s.options))
		for o := range s.byTime {
			s.byTime[o] = int32(o)
		}
		slices.SortFunc(s.byTime, func(a, b int32) int {
			return cmp.Or(int(s.options[a].lane-s.options[b].lane), cmp.Compare(s.options[a].time, s.options[b].time), int(a-b))
		})
		for at, o := range s.byTime {
			s.rank[o] = int32(at)
		}
	}
}

// weighOmissions gives a task more points than all the tasks of lower priority have
// together. With many priorities the points would outgrow a float's precision, so
// the steps between them are then made smaller; the final choice between plans is
// exact all the same.
func (s *space) weighOmissions() {
	var latest, total, costs float64
	for _, l := range s.lanes {
		latest = max(latest, l.ready)
	}
	var counts []float64 // of the tasks that could be crowded out, lowest priority first
	level := make([]int, len(s.Tasks))
	previous := none
	for _, i := range slices.Backward(s.order) {
		var longest, dearest float64
		for _, o := range s.optionsOf(i) {
			longest, dearest = max(longest, o.time), max(dearest, o.cost)
		}
		total, costs = total+longest, costs+dearest
		if level[i] = none; len(s.needs[i]) == 0 || s.fastest[i] == infinity {
			continue
		}
		if previous == none || s.Tasks[i].Priority != s.Tasks[previous].Priority {
			counts = append(counts, 0)
		}
		level[i], previous = len(counts)-1, i
		counts[level[i]]++
	}
	worst := (s.makespanWeight+s.Objective.Response*float64(len(s.Tasks)))*(latest+total) + costs
	s.penalty = math.Exp2(math.Ceil(math.Log2(max(worst, 1)/second)) + 1)

	const mostBits = 30
	bits := 0.0
	for _, count := range counts[:max(len(counts)-1, 0)] {
		bits += math.Log2(count + 1)
	}
	points, exact := make([]float64, len(counts)), 1.0
	for l, count := range counts {
		points[l] = max(math.Round(exact), points[max(l-1, 0)]+1)
		exact *= math.Pow(count+1, min(mostBits/bits, 1))
	}
	s.points = make([]float64, len(s.Tasks))
	for i, l := range level {
		if l != none {
			s.points[i] = points[l]
		}
	}
}

// objectiveIn returns the part of a cost that is the objective.
func (s *space) objectiveIn(cost float64) float64 {
	if s.penalty == 0 || cost == infinity {
		return cost
	}
	return math.Mod(cost, s.penalty)
}
