package ga

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/tour"
)

// These were chosen by measurement, on tours of 1,000 to 2,300 cities.
const (
	fillingShare = 0.25 // of the budget that is left, for the first members of a population
	mostTours    = 300
	leastKept    = 8 // when a population shrinks
	stalledAfter = 8 // generations without a better child
)

// An assembly is the genetic algorithm for tours whose links are known. Its first members come from a 3-opt descent.
// In a generation each member is crossed with another by edge assembly, and is replaced by its own best child.
// The population loses its worst members as the budget is spent, so that it converges in time.
type assembly struct {
	run       *metasched.Run
	operators *operators // for the rates
	model     *tour.Model
	breeders  []*tour.Breeder // one for each worker
	fixedSize int             // 0 if the size is to fit the budget

	members []*tourMember    // best first
	counts  *tour.EdgeCounts // nil while the population fills
	starts  [][]int          // that have yet to become members

	// The shares of the budget that were used when it began to fill and when it was full, and its size then.
	began, filled float64
	fullSize      int

	idle int // generations since a child replaced a member
}

// A tourMember is a place in the population.
type tourMember struct {
	*tour.Member
	rng   *rand.Rand
	child tour.Child

	// Of this generation:
	mate     *tourMember // nil if it is not crossed
	replaced bool
	work     int64
}

func newAssembly(run *metasched.Run, settings Solver, model *tour.Model) *assembly {
	if settings.CrossoverRate == nil {
		settings.CrossoverRate = Adaptive(1, 0.9)
	}
	a := &assembly{
		run:       run,
		operators: newOperators(settings.withDefaults(run.Problem()), run.Problem()),
		model:     model,
		fixedSize: settings.Population,
		starts:    run.Starts(),
		began:     run.Used(),
	}
	for range min(run.Options().Workers, mostTours) {
		a.breeders = append(a.breeders, model.NewBreeder())
	}
	return a
}

func (a *assembly) evolve() (err error) {
	if a.idle >= stalledAfter { // it has converged, and makes way for a new one
		a.members = nil
		a.counts = nil
		a.began = a.run.Used()
		a.idle = 0
	}
	if a.counts == nil {
		err = a.fill()
	} else {
		err = a.breed()
	}
	a.sort()
	a.submit()
	return err
}

func (a *assembly) sort() {
	slices.SortStableFunc(a.members, func(s, t *tourMember) int { return cmp.Compare(s.Length, t.Length) })
}

// forEach shares some places among the breeders. It leaves out those for which there is no time.
func (a *assembly) forEach(members []*tourMember, do func(b *tour.Breeder, k int)) {
	var next atomic.Int64
	a.run.Parallel(len(a.breeders), func(worker int) {
		for k := int(next.Add(1)) - 1; k < len(members); k = int(next.Add(1)) - 1 {
			if k > 0 && a.run.Stopped() {
				return
			}
			do(a.breeders[worker], k)
		}
	})
}

// fill adds some members, and ends the filling if there are enough.
func (a *assembly) fill() error {
	problem := a.operators.problem
	count := min(max(len(a.members)/4, 2), a.size()-len(a.members))
	added := make([]*tourMember, max(count, 1))
	for k := range added {
		added[k] = &tourMember{rng: a.run.NewRand(), child: tour.Child{Member: a.model.NewMember()}}
	}
	errs := make([]error, len(added))
	a.forEach(added, func(b *tour.Breeder, k int) {
		t, x := added[k], make([]int, len(problem.Sizes))
		if k < len(a.starts) {
			copy(x, a.starts[k])
		} else {
			problem.Draw(t.rng, x)
		}
		errs[k] = problem.Check(x)
		if errs[k] == nil {
			t.Member, t.work = b.Improved(x)
		}
	})
	a.starts = a.starts[min(len(added), len(a.starts)):]
	a.charge(added)
	a.members = append(a.members, slices.DeleteFunc(added, func(t *tourMember) bool { return t.Member == nil })...)

	if len(a.members) >= a.size() {
		a.countEdges()
		a.filled = a.run.Used()
		a.fullSize = len(a.members)
	}
	return cmp.Or(errs...)
}

// size returns how many members the population is to have, as far as those so far tell.
func (a *assembly) size() int {
	const fewest = 2
	if a.fixedSize > 0 || len(a.members) == 0 {
		return max(a.fixedSize, fewest)
	}
	perMember := (a.run.Used() - a.began) / float64(len(a.members))
	return int(min(max(fillingShare*(1-a.began)/perMember, fewest), mostTours))
}

func (a *assembly) countEdges() {
	tours := make([]*tour.Member, len(a.members))
	for k, t := range a.members {
		tours[k] = t.Member
	}
	a.counts = tour.CountEdges(tours)
}

// breed makes a generation. The breeders only read the members, and the children take their places afterwards.
func (a *assembly) breed() error {
	a.shrink()
	if err := a.pair(); err != nil {
		return err
	}
	a.forEach(a.members, func(b *tour.Breeder, k int) {
		t := a.members[k]
		if t.mate != nil {
			tried, found := b.Cross(t.rng, &t.child, t.Member, t.mate.Member, a.counts)
			t.replaced = found
			t.work += int64(tried)
		}
	})
	a.charge(a.members)

	a.idle++
	for _, t := range a.members {
		if t.replaced {
			a.counts.Replace(&t.child)
			t.Member, t.child.Member = t.child.Member, t.Member
			a.idle = 0
		}
	}
	return nil
}

// shrink waits until a tenth of the members can go, since the edges have to be counted again.
func (a *assembly) shrink() {
	left := (1 - a.run.Used()) / (1 - a.filled)
	keep := max(left*float64(a.fullSize), leastKept)
	if a.fixedSize == 0 && keep < 0.9*float64(len(a.members)) {
		a.members = slices.Delete(a.members, int(keep), len(a.members))
		a.countEdges()
	}
}

// pair puts the members in a random ring, and crosses each with the next by its Pc.
func (a *assembly) pair() error {
	rng := a.run.Rand()
	population := fitnessOf(a.costs())
	ring := rng.Perm(len(a.members))
	for at, k := range ring {
		t, mate := a.members[k], a.members[ring[(at+1)%len(ring)]]
		rates, err := a.operators.ratesFor(a.cost(t), a.cost(mate), population)
		if err != nil {
			return err
		}
		t.replaced = false
		t.work = 1
		t.mate = nil
		if rng.Float64() < rates.pc {
			t.mate = mate
		}
	}
	return nil
}

func (a *assembly) cost(t *tourMember) float64 { return a.model.CostOf(t.Length) }

func (a *assembly) costs() []float64 {
	costs := make([]float64, len(a.members))
	for k, t := range a.members {
		costs[k] = a.cost(t)
	}
	return costs
}

// charge counts the work on some places. It keeps back an evaluation, to have the best member scored.
func (a *assembly) charge(members []*tourMember) {
	var work int64
	for _, t := range members {
		work += t.work
	}
	a.run.Count(min(work, a.run.EvaluationsLeft()-1), 0)
}

// submit has the run score the best member, if it is a record or the budget is at its end.
func (a *assembly) submit() {
	if len(a.members) == 0 {
		return
	}
	if best := a.members[0]; a.cost(best) < a.run.Stats().Cost || a.run.EvaluationsLeft() == 1 {
		a.run.Evaluate(a.vector(best))
	}
}

func (a *assembly) vector(t *tourMember) []int {
	x := make([]int, len(a.operators.problem.Sizes))
	t.CopyTo(x)
	return x
}

func (a *assembly) vectors() (xs [][]int, costs []float64) {
	for _, t := range a.members {
		xs = append(xs, a.vector(t))
	}
	return xs, a.costs()
}

func (a *assembly) add(x []int) error {
	if a.counts == nil {
		a.starts = append(a.starts, slices.Clone(x))
		a.run.Evaluate(x)
		return nil
	}
	worst := a.members[len(a.members)-1]
	worst.Member, worst.work = a.breeders[0].Improved(x)
	a.charge([]*tourMember{worst})
	a.countEdges()
	a.idle = 0
	a.sort()
	a.submit()
	return nil
}
