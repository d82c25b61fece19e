package ga

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/localsearch"
	"github.com/metasched/metasched/sa"
)

// The initial population is sizeFactor·searches^sizeExponent, where searches is how many the budget has room for.
// Both were chosen by measurement, on job shops, projects and quadratic assignment.
const (
	sizeFactor, sizeExponent = 1.0, 0.4
	mostGenes                = 8e6 // of all members together
)

// A memetic is a genetic algorithm that improves each child by local search.
//
// It stays diverse by deterministic crowding: a child competes only with its closest parent. The population is as
// large as the budget can bring to converge, and loses its worst members as the budget is spent. It changes only
// between rounds. During one, the breeders read it.
type memetic struct {
	run       *metasched.Run
	operators *operators
	distance  func(a, b []int) float64
	pool      *localsearch.Pool
	breeders  []*breeder

	members   []*member // best first
	size      float64   // of the initial population
	fixedSize bool      // whether the user has set it
	searches  float64   // that have ended
}

type member struct {
	localsearch.Result
	rates // for its children
}

// newMemetic takes settings without their defaults.
func newMemetic(run *metasched.Run, settings Solver) *memetic {
	problem := run.Problem()
	if settings.CrossoverRate == nil { // a child of one parent mostly returns to it
		settings.CrossoverRate = Adaptive(1, 0.9)
	}
	m := &memetic{
		run:       run,
		operators: newOperators(settings.withDefaults(problem), problem),
		distance:  problem.Distance,
		pool:      localsearch.NewPool(run, sa.Solver{}.LocalSearch(run)),
		size:      float64(max(settings.Population, 2)),
		fixedSize: settings.Population > 0,
	}
	m.operators.mutable = mutableImproved
	if m.distance == nil {
		m.distance = distanceFor(problem.Shape)
	}
	// A start for each breeder is enough. More, such as the elite of an earlier search, would be much alike.
	starts := run.Starts()
	for k := range m.pool.Size() {
		b := &breeder{memetic: m}
		if k < len(starts) {
			b.warmStart = starts[k]
		}
		m.breeders = append(m.breeders, b)
	}
	run.Annotate(m.annotate)
	return m
}

func (m *memetic) annotate(stats *metasched.Stats) {
	var vectors [][]int
	for _, member := range m.members {
		vectors = append(vectors, member.X)
	}
	stats.Diversity = diversity(m.operators.problem.Shape, vectors)
}

// evolve is a round, in which the breeders make about as many children as there are members.
func (m *memetic) evolve() error {
	clients := make([]localsearch.Client, len(m.breeders))
	for k, b := range m.breeders {
		clients[k] = b
	}
	searches := max(float64(len(m.members))/float64(2*len(m.breeders)), 1)
	if _, err := m.pool.Round(clients, searches); err != nil {
		return err
	}
	for _, b := range m.breeders {
		m.admit(b)
	}
	slices.SortStableFunc(m.members, func(a, b *member) int { return localsearch.Compare(a.Result, b.Result) })
	if !m.fixedSize {
		m.resize()
	}
	return m.setRates()
}

// admit takes over what a breeder has made in a round.
func (m *memetic) admit(b *breeder) {
	for _, c := range b.children {
		switch {
		case c.closestParent == nil:
			m.members = append(m.members, &member{Result: c.Result})
		case localsearch.Compare(c.Result, c.closestParent.Result) <= 0:
			c.closestParent.Result = c.Result
		}
	}
	m.searches += b.searches
	b.children = b.children[:0]
	b.searches = 0
}

// initialising reports whether the initial population is incomplete.
func (m *memetic) initialising() bool { return m.searches < m.size || len(m.members) < 2 }

// resize fits the initial population to the budget. Later it removes the members that are too many.
func (m *memetic) resize() {
	used := m.run.Used()
	if m.searches <= float64(len(m.members)) && used > 0 { // none so far had parents
		affordable := mostGenes / float64(len(m.operators.problem.Sizes))
		m.size = max(min(sizeFactor*math.Pow(m.searches/used, sizeExponent), affordable), 2)
		return
	}
	keep := max(int(math.Ceil(m.size*(1-used))), 2)
	if len(m.members) > keep {
		m.members = slices.Delete(m.members, keep, len(m.members))
	}
}

// setRates works out each member's Pc and Pm, so that the breeders need call no Rate.
func (m *memetic) setRates() (err error) {
	costs := make([]float64, len(m.members))
	for k, member := range m.members {
		costs[k] = member.Cost
		if member.Violation > 0 {
			costs[k] = math.Inf(1)
		}
	}
	population := fitnessOf(costs)
	for k, member := range m.members {
		member.rates, err = m.operators.ratesFor(costs[k], costs[k], population)
		if err != nil {
			return err
		}
	}
	return nil
}

// A breeder gives one worker of the pool the children to improve.
type breeder struct {
	memetic   *memetic
	warmStart []int // nil once it is used

	first, second *member // the parents of the current child; nil for one of the initial population

	// Of this round:
	children []child // that may join the population
	searches float64
}

type child struct {
	localsearch.Result
	closestParent *member // nil if it has no parents
}

func (b *breeder) Start(rng *rand.Rand, x []int) bool {
	m := b.memetic
	b.first = nil
	b.second = nil
	switch {
	case b.warmStart != nil:
		copy(x, b.warmStart)
		b.warmStart = nil
	case m.initialising():
		m.operators.problem.Draw(rng, x)
	default:
		n := len(m.members)
		i := rng.IntN(n)
		j := (i + 1 + rng.IntN(n-1)) % n
		b.first = m.members[i]
		b.second = m.members[j]
		fitter := m.members[min(i, j)]
		m.operators.breed(rng, rates{pc: fitter.pc, pm: b.first.pm}, x, b.first.X, b.second.X)
	}
	return true
}

func (b *breeder) Finish(result localsearch.Result) {
	b.searches++
	if result.Violation == 0 && math.IsInf(result.Cost, 1) { // nothing tells how near to feasible it is
		return
	}
	if b.first == nil {
		b.children = append(b.children, child{Result: result.Clone()})
		return
	}
	beats := func(parent *member) bool { return localsearch.Compare(result, parent.Result) <= 0 }
	if !beats(b.first) && !beats(b.second) {
		return
	}
	closest := b.first
	if b.memetic.distance(result.X, b.second.X) < b.memetic.distance(result.X, b.first.X) {
		closest = b.second
	}
	if beats(closest) {
		b.children = append(b.children, child{Result: result.Clone(), closestParent: closest})
	}
}
