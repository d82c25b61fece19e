package tour

import (
	"math/rand/v2"
)

// A kick moves stretches of any length, which can change the order of whole clusters. In a share of the kicks they are
// short, which changes one region.
const shortShare, longestShort = 0.3, 50

// A Walker makes large steps (Martin, Otto and Felten, 1991): a random double bridge, and then a 3-opt descent. Its
// first move is only the descent.
//
// It makes a move in order to price it, and takes it back at the next call unless it was accepted.
type Walker struct {
	search        threeOpt
	length, delta float64
	descended     bool
}

// NewWalker returns a walker that stands on a copy of x.
func (m *Model) NewWalker(x []int) *Walker {
	w := &Walker{search: newThreeOpt(m)}
	w.search.begin(x)
	w.length = w.search.length(m)
	return w
}

// Propose implements metasched.Walker.
func (w *Walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	s := &w.search
	s.undo()
	s.reversals = s.reversals[:0]
	if !w.descended { // the new length is summed afresh, since a start may be far longer than a good tour
		w.descended = true
		s.descend()
		w.delta = s.length(s.Model) - w.length
		return s.scale * w.delta, len(s.reversals) > 0
	}
	w.delta = s.kick(rng)
	w.delta -= s.descend()
	return s.scale * w.delta, true
}

// Accept implements metasched.Walker.
func (w *Walker) Accept() {
	w.search.reversals = w.search.reversals[:0]
	w.length += w.delta
}

// Cost implements metasched.Walker.
func (w *Walker) Cost() float64 { return w.search.CostOf(w.length) }

// CopyTo implements metasched.Walker.
func (w *Walker) CopyTo(x []int) {
	s := &w.search
	s.undo()
	s.write(s.Model, x)
	for _, reversal := range s.reversals {
		s.reverse(reversal)
	}
}

// kick makes a double bridge, which no single 3-opt move undoes, and returns its cost. It turns three
// stretches a [b…c] [d…e] [f…g] h into a [f…g] [d…e] [b…c] h.
func (s *threeOpt) kick(rng *rand.Rand) (delta float64) {
	width := len(s.order) / s.values // of a value
	longest := (s.values - 2) / 3
	if rng.Float64() < shortShare {
		longest = min(longest, longestShort)
	}
	cut := rng.IntN(len(s.order))
	if s.directed && int(s.at(cut))%s.values == int(s.at(cut+1))%s.values {
		cut++
	}
	var before, after [4]int32 // each cut
	for k := range before {
		before[k] = s.at(cut)
		after[k] = s.at(cut + 1)
		cut += width * (1 + rng.IntN(longest))
	}
	for k := range before {
		delta += s.cost(before[k], after[(k+2)%4]) - s.cost(before[k], after[k])
	}

	s.replace(before[0], after[0], before[3], after[3])
	s.replace(before[0], before[3], after[2], before[2])
	s.replace(before[3], before[2], after[1], before[1])
	s.replace(before[2], before[1], after[0], after[3])
	return delta
}
