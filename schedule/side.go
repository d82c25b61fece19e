package schedule

import "slices"

// A side is the part of a walker's state that most problems do not need: the room
// that is left on each node, and the sum of finish times.
type side struct {
	*guide
	left []int64

	// With shortest first, the sum of finish times is Σ (ready + time) over tasks plus
	// Σ min(time, time) over the pairs that share a lane. A Fenwick tree over each
	// lane's options, by time, gives one task's part of that in logarithmic time.
	response  float64
	tree      []sums
	laneStart []int32 // where each lane's options begin in byTime and in tree
	tasks     []int32 // on each lane
	perEnergy float64 // the energy of a unit of response
}

type sums struct{ time, count float64 }

func newSide(g *guide) *side {
	s := &side{guide: g, left: slices.Clone(g.room), perEnergy: g.Objective.Response / g.market.typical}
	if g.rank != nil {
		s.tree, s.tasks, s.laneStart = make([]sums, len(g.options)), make([]int32, len(g.lanes)), make([]int32, len(g.lanes)+1)
		for _, o := range g.options {
			s.laneStart[o.lane+1]++
		}
		for l := range g.lanes {
			s.laneStart[l+1] += s.laneStart[l]
		}
	}
	return s
}

func (s *side) reset(taken []int32) {
	copy(s.left, s.room)
	clear(s.tree)
	clear(s.tasks)
	s.response = 0
	for _, at := range taken {
		s.enter(at)
	}
}

// move takes a task from one option to another, whether there is room or not, and
// returns the change in energy.
func (s *side) move(from, to int32) float64 {
	before := s.response
	s.leave(from)
	s.enter(to)
	return (s.response - before) * s.perEnergy
}

func (s *side) enter(at int32) {
	o := &s.options[at]
	if j := s.lanes[o.lane].node; j != none {
		s.take(s.left, int(o.task), j)
		if s.tree != nil {
			s.update(at, 1)
			s.response += s.delay(at)
		}
	}
}

func (s *side) leave(at int32) {
	o := &s.options[at]
	if j := s.lanes[o.lane].node; j != none {
		s.give(s.left, int(o.task), j)
		if s.tree != nil {
			s.response -= s.delay(at)
			s.update(at, -1)
		}
	}
}

// preview returns what move would, without moving. It also reports whether the
// source node would be within its capacity afterwards, and whether the other would.
func (s *side) preview(from, to int32) (energy float64, relieves, fits bool) {
	i := int(s.options[from].task)
	source, sink := s.lanes[s.options[from].lane].node, s.lanes[s.options[to].lane].node
	freed := s.needs[i]
	if source == sink {
		freed = nil
	}
	if source != none && !s.within(source, freed) {
		return 0, false, false
	}
	if s.tree != nil && source != none {
		energy -= s.delay(from)
	}
	if s.tree != nil && sink != none {
		energy += s.delay(to) + s.options[to].time
	}
	return energy * s.perEnergy, true, sink == none || sink == source || s.fits(s.left, i, sink)
}

// within reports whether node j is no further over its capacity than it came, once the
// given needs are freed.
func (s *side) within(j int, freed []need) bool {
	for r, left := range s.left[j*s.resources:][:s.resources] {
		if left >= 0 {
			continue
		}
		for _, n := range freed {
			if n.resource == r {
				left += n.amount
			}
		}
		if left < min(s.room[j*s.resources+r], 0) {
			return false
		}
	}
	return true
}

// delay returns the lane's ready time plus Σ min(time of option, time of task) over
// the tasks on the option's lane.
func (s *side) delay(at int32) float64 {
	o := &s.options[at]
	tree := s.tree[s.laneStart[o.lane]:]
	var shorter sums
	for k := s.rank[at] - s.laneStart[o.lane] + 1; k > 0; k &= k - 1 {
		shorter.time += tree[k-1].time
		shorter.count += tree[k-1].count
	}
	return s.lanes[o.lane].ready + shorter.time + o.time*(float64(s.tasks[o.lane])-shorter.count)
}

func (s *side) update(at int32, sign int32) {
	o := &s.options[at]
	tree := s.tree[s.laneStart[o.lane]:s.laneStart[o.lane+1]]
	s.tasks[o.lane] += sign
	for k := s.rank[at] - s.laneStart[o.lane] + 1; int(k) <= len(tree); k += k & -k {
		tree[k-1].time += float64(sign) * o.time
		tree[k-1].count += float64(sign)
	}
}
