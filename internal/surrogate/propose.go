package surrogate

import (
	"slices"
)

// A trial is the best of some candidates, which is then refined by shorter steps.
const (
	candidates, refinements = 100, 150
	refinementReach         = 0.5

	drawnShare, othersShare = 0.1, 0.2 // of the candidates: random vectors, and steps from other trials than the best
)

// After some trials without a better cost, every so often one probes.
const probeAfter, probeEvery = 3, 4

// boldness holds the factors on the model's uncertainty that trials take in turn. The bold ones explore.
var boldness = [...]float64{2, 1, 1.5, 0.7}

// A choice keeps the most promising of the candidates for one trial.
type choice struct {
	space    *space
	model    *model // may be nil
	boldness float64

	best    []int // nil until the space admits a candidate
	promise float64
	point   point // scratch
}

func (s *search) newChoice() *choice {
	s.proposals++
	return &choice{space: s.space, model: s.model, boldness: boldness[s.proposals%len(boldness)]}
}

func (c *choice) consider(x []int) {
	if slices.Equal(x, c.best) || !c.space.admits(x) {
		return
	}
	promise := 0.0
	if c.model != nil {
		c.point = c.space.locate(c.point, x)
		promise = c.model.promise(c.point, c.boldness)
	}
	if c.best == nil || promise > c.promise {
		c.best = append(c.best[:0], x...)
		c.promise = promise
	}
}

// isFinal reports whether more candidates are of no use.
func (c *choice) isFinal() bool { return c.space.faulty != nil || c.best != nil && c.model == nil }

// commit fills x with the outcome of a choice. If that has none, x stays as it is.
func (s *search) commit(c *choice, x []int) {
	if s.space.faulty != nil { // the run will report it
		copy(x, s.space.faulty)
		return
	}
	if c.best == nil {
		return
	}
	copy(x, c.best)
	s.space.take(x)
	if len(s.pending) == mostPending {
		s.pending = slices.Delete(s.pending, 0, 1)
	}
	s.pending = append(s.pending, c.best)
	if s.model != nil {
		s.model.expect(s.space.locate(nil, x))
	}
}

func (s *search) propose(x []int) {
	c := s.newChoice()
	violation := s.space.leastViolation
	mayJump := s.model != nil && s.space.problem.Neighbor == nil // which may keep a rule that a jump would break
	if mayJump && s.sinceBest >= probeAfter && s.proposals%probeEvery == 0 {
		s.probe(c, x)
	}
	if c.best == nil {
		s.screen(c, x)
	}

	s.misses++
	if c.best != nil || s.space.leastViolation < violation {
		s.misses = 0
	}
	if c.best == nil && s.space.leastViolation > 0 {
		copy(x, s.space.leastViolating) // so that the run knows how near the search has come
	}
	s.commit(c, x)
}

// probe gives the next position in turn a far value in the best trial, whatever the model expects. A model of the
// trials near the best cannot know what another choice, or another valley, would give.
func (s *search) probe(c *choice, x []int) {
	free := s.space.free
	for tries := 0; tries < len(free) && c.best == nil; tries++ {
		s.space.jump(x, s.model.ranked[0].x, free[s.probes%len(free)], s.probes/len(free))
		s.probes++
		c.consider(x)
	}
}

func (s *search) screen(c *choice, x []int) {
	const hopeless = 100 // misses, after which the run is left to give up at little expense
	const unguided = 8   // candidates, for a round so large that they have to spread out by chance
	count := candidates
	saturated := s.model != nil && s.model.saturated()
	switch {
	case s.misses > hopeless:
		count = 1
	case saturated:
		count = unguided
	}
	for k := 0; k < count && !c.isFinal(); k++ {
		s.candidate(x, k)
		c.consider(x)
	}
	if c.best == nil || saturated {
		return
	}
	for k := 0; k < refinements && !c.isFinal(); k++ {
		s.space.step(x, c.best, refinementReach)
		c.consider(x)
	}
}

// candidate fills x with candidate number k for a trial.
func (s *search) candidate(x []int, k int) {
	space := s.space
	kind := space.rng.Float64()
	drawsFail := k >= candidates/2 && space.leastViolating != nil
	switch {
	case s.model == nil && drawsFail:
		space.step(x, space.leastViolating, 1)
	case s.model == nil || kind < drawnShare:
		space.problem.Draw(space.rng, x)
	case kind < drawnShare+othersShare:
		betterHalf := s.model.ranked[:(len(s.model.ranked)+1)/2]
		space.step(x, betterHalf[space.rng.IntN(len(betterHalf))].x, 1)
	default:
		space.step(x, s.model.ranked[0].x, 1)
	}
}
