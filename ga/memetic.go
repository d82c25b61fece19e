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
// These were chosen by measurement, on job shops, projects, quadratic assignment and colouring.
const (
	sizeFactor, sizeExponent = 1.0, 0.4
	patience                 = 3   // the child that is the last of so many failures in a row replaces a parent
	mostGenes                = 8e6 // of all members together
)

// A memetic is a genetic algorithm that improves each child by local search.
//
// It stays diverse by deterministic crowding: a child competes only with its closest parent. Parents that are too
// unlike have only bad children, so one that keeps failing takes the worse parent's place all the same, which draws
// the members together.
//
// The population is as large as the budget can bring to converge, and loses its worst members as the budget is spent.
// It changes only between rounds. During one, the breeders read it.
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
	if settings.Crossover == nil && problem.Crossover == nil && problem.Shape == metasched.ShapePosition {
		settings.Crossover = uniformPlaces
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
	return m
}

func (m *memetic) vectors() (xs [][]int, costs []float64) {
	for _, member := range m.members {
		xs = append(xs, member.X)
	}
	return xs, m.costs()
}

// costs returns the members' costs, with +Inf for the infeasible.
func (m *memetic) costs() []float64 {
	costs := make([]float64, len(m.members))
	for k, member := range m.members {
		costs[k] = member.Cost
		if member.Violation > 0 {
			costs[k] = math.Inf(1)
		}
	}
	return costs
}

// add keeps the worst member if there are too few to breed.
func (m *memetic) add(x []int) error {
	result := localsearch.Result{X: slices.Clone(x), Cost: m.run.Evaluate(x)}
	if violation := m.operators.problem.Violation; violation != nil {
		result.Violation = violation(x)
	}
	if len(m.members) < 2 {
		m.members = append(m.members, new(member))
	}
	m.members[len(m.members)-1].Result = result
	m.sort()
	return m.setRates()
}

func (m *memetic) sort() {
	slices.SortStableFunc(m.members, func(a, b *member) int { return localsearch.Compare(a.Result, b.Result) })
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
	m.sort()
	if !m.fixedSize {
		m.resize()
	}
	return m.setRates()
}

// admit takes over what a breeder has made in a round.
func (m *memetic) admit(b *breeder) {
	for _, c := range b.children {
		switch {
		case c.replaces == nil:
			m.members = append(m.members, &member{Result: c.Result})
		case localsearch.Compare(c.claim, c.replaces.Result) <= 0:
			c.replaces.Result = c.Result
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
	costs := m.costs()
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
	failures      int     // children in a row that were worse than both parents

	// Of this round:
	children []child // that may join the population
	searches float64
}

type child struct {
	localsearch.Result
	replaces *member // nil if it has no parents

	// claim is what that member must not beat, should another child have taken its place in the same round.
	claim localsearch.Result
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
	worse := b.first
	if localsearch.Compare(b.second.Result, worse.Result) > 0 {
		worse = b.second
	}
	if localsearch.Compare(result, worse.Result) > 0 {
		b.noteFailure(result, worse)
		return
	}
	closest := b.first
	if b.memetic.distance(result.X, b.second.X) < b.memetic.distance(result.X, b.first.X) {
		closest = b.second
	}
	if localsearch.Compare(result, closest.Result) <= 0 {
		b.failures = 0
		result = result.Clone()
		b.children = append(b.children, child{Result: result, replaces: closest, claim: result})
	}
}

// noteFailure takes a child that is worse than both of its parents.
func (b *breeder) noteFailure(result localsearch.Result, worseParent *member) {
	b.failures++
	if b.failures >= patience {
		b.failures = 0
		b.children = append(b.children, child{Result: result.Clone(), replaces: worseParent, claim: worseParent.Result})
	}
}
