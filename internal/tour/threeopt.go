package tour

import "slices"

// searchWidth is how many of a vertex's candidates the local search tries.
const searchWidth = 8

// A threeOpt is the local search that replaces two or three edges of a cycle. It tries only the moves whose new edges
// are candidates and whose partial gains are all positive (Lin and Kernighan, 1973), and only from the vertices in
// its queue, which are those whose edges have changed (Bentley, 1992).
type threeOpt struct {
	*Model
	cycle

	queue  []int32
	queued []bool

	reversals []stretch // that it has made since they were last forgotten
}

func newThreeOpt(m *Model) threeOpt {
	return threeOpt{Model: m, cycle: newCycle(m.vertices()), queued: make([]bool, m.vertices())}
}

// begin reads a vector, and queues all its vertices.
func (s *threeOpt) begin(x []int) {
	s.read(s.Model, x)
	s.reversals = s.reversals[:0]
	s.enqueue(s.order...)
}

func (s *threeOpt) enqueue(vertices ...int32) {
	for _, v := range vertices {
		if !s.queued[v] {
			s.queued[v] = true
			s.queue = append(s.queue, v)
		}
	}
}

// descend makes moves until the queue is empty, and returns their gain.
func (s *threeOpt) descend() (gain float64) {
	const mostVisits = 100              // for each vertex; only a Link that changes its mind needs so many
	for k := 0; k < len(s.queue); k++ { //nolint:intrange // the queue grows
		v := s.queue[k]
		s.queued[v] = false
		if k < mostVisits*len(s.order) {
			gain += s.improve(v)
		}
	}
	s.queue = s.queue[:0]
	return gain
}

// improve makes the first gainful move that takes an edge from t1, and returns its gain, or 0.
//
// As is usual, a move takes out t1–t2, t3–t4 and perhaps t5–t6, and puts in t2–t3, t4–t5 and the edge back to t1.
func (s *threeOpt) improve(t1 int32) float64 {
	for _, way := range [...]direction{forward, backward} {
		t2 := s.next(t1, way)
		removed := s.cost(t1, t2)
		for _, c := range s.candidates(t2) {
			t3, gain := c.vertex, removed-c.cost
			if gain <= 0 {
				break
			}
			if t3 == t1 || t3 == s.next(t2, way) {
				continue
			}
			if total := s.closeByReversal(t1, t2, t3, way, gain); total > 0 {
				return total
			}
			if total := s.closeBySplicing(t1, t2, t3, way, gain); total > 0 {
				return total
			}
		}
	}
	return 0
}

func (s *threeOpt) candidates(v int32) []candidate {
	row := s.nearest[v]
	return row[:min(len(row), searchWidth)]
}

func (s *threeOpt) gainful(gain float64) bool { return gain > leastGain*s.typical }

// closeByReversal tries the moves in which t4 comes before t3: one 2-opt move, or two in a row.
func (s *threeOpt) closeByReversal(t1, t2, t3 int32, way direction, gain float64) float64 {
	t4 := s.next(t3, -way)
	gain += s.cost(t3, t4)
	if total := gain - s.cost(t4, t1); s.gainful(total) {
		s.replace(t1, t2, t4, t3)
		return total
	}
	for _, c := range s.candidates(t4) {
		t5 := c.vertex
		if gain <= c.cost {
			break
		}
		if t5 == t1 || t5 == t3 {
			continue
		}
		t6 := s.next(t5, -way)
		if s.between(t2, t5, t3, way) {
			t6 = s.next(t5, way)
		}
		if total := gain - c.cost + s.cost(t5, t6) - s.cost(t6, t1); t6 != t4 && s.gainful(total) {
			s.replace(t1, t2, t4, t3)
			s.replace(t1, t4, t6, t5)
			return total
		}
	}
	return 0
}

// closeBySplicing tries the moves in which t4 comes after t3. Those cut off a loop from t2 to t3, and open it again at
// t5. They include the moves that take a stretch elsewhere.
func (s *threeOpt) closeBySplicing(t1, t2, t3 int32, way direction, gain float64) float64 {
	t4 := s.next(t3, way)
	if t4 == t1 {
		return 0
	}
	gain += s.cost(t3, t4)
	for _, c := range s.candidates(t4) {
		t5 := c.vertex
		if gain <= c.cost {
			break
		}
		if t5 == t3 || !s.between(t2, t5, t3, way) {
			continue
		}
		t6 := s.next(t5, way)
		if total := gain - c.cost + s.cost(t5, t6) - s.cost(t6, t1); s.gainful(total) {
			s.swapStretches(t1, t2, t5, t6, t3, t4)
			return total
		}
		t6 = s.next(t5, -way)
		if total := gain - c.cost + s.cost(t5, t6) - s.cost(t6, t1); t5 != t2 && s.gainful(total) {
			s.replace(t1, t2, t6, t5)
			s.replace(t2, t5, t3, t4)
			return total
		}
	}
	return 0
}

// replace is [cycle.exchange], which it notes.
func (s *threeOpt) replace(a, b, u, v int32) {
	s.reversals = append(s.reversals, s.exchange(a, b, u, v))
	s.enqueue(a, b, u, v)
}

// undo takes back the reversals that it has noted, and keeps the notes.
func (s *threeOpt) undo() {
	for _, reversal := range slices.Backward(s.reversals) {
		s.reverse(reversal)
	}
}

// swapStretches turns a [b…c] [d…e] f into a [d…e] [b…c] f.
func (s *threeOpt) swapStretches(a, b, c, d, e, f int32) {
	s.replace(a, b, e, f)
	s.replace(a, e, d, c)
	s.replace(e, c, b, f)
}
