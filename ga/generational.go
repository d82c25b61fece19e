package ga

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/surrogate"
)

// A population's patience is leastPatience generations, plus as many as it takes to
// try each possible change of one gene triesPerMutation times.
const (
	leastPatience    = 20
	triesPerMutation = 10
)

// A generational is the genetic algorithm of the MAG paper. It has two generations that take turns as parents and
// as children, so that evolving allocates nothing and no child shares memory with a parent.
type generational struct {
	operators *operators
	run       *metasched.Run
	guide     *surrogate.Guide // nil unless a model suits the run

	parents   generation // best first
	children  generation
	matings   []mating // one for each individual, though only the first offspring are bred
	offspring int      // the children of a generation that are not survivors

	// A population that has not beaten its best cost for more generations than its
	// patience has converged, and makes way for a new one.
	bestCost       float64
	idle, patience float64

	chosen, order []int // scratch
}

type generation struct {
	genes [][]int
	costs []float64
}

func newGeneration(size int) generation {
	return generation{genes: make([][]int, size), costs: make([]float64, size)}
}

func newGenerational(run *metasched.Run, settings Solver) *generational {
	size := settings.Population
	p := &generational{
		operators: newOperators(settings, run.Problem()),
		run:       run,
		parents:   newGeneration(size),
		children:  newGeneration(size),
		matings:   make([]mating, size),
		offspring: size - *settings.Survivors,
		order:     make([]int, size),
	}
	p.chosen = make([]int, 2*p.offspring)
	for _, values := range run.Problem().Sizes {
		p.patience += triesPerMutation * float64(values-1) / float64(size)
	}
	p.patience += leastPatience
	for k := range p.matings {
		p.matings[k].rng = run.NewRand()
	}

	if surrogate.Suits(run) {
		p.guide = surrogate.New(run)
	}

	p.populate(run.Starts())
	return p
}

// populate makes a first generation of the starts and of random vectors: steps 3 and 4 of MAG's flow.
func (p *generational) populate(starts [][]int) {
	genes, costs := p.children.genes, p.children.costs
	known := copy(genes, starts)
	for k := range known {
		p.allocate(k)
		_, _, costs[k] = p.run.StartScore(k)
	}

	end := len(genes)
	if p.run.Batch() > 0 { // a round has room for no more than a generation's offspring
		end = min(end, known+p.offspring)
	}
	draw := func(k int) {
		p.allocate(known + k)
		p.operators.problem.Draw(p.matings[known+k].rng, genes[known+k])
	}
	vary := func(k, tries int) { p.vary(known+k, tries) }
	p.run.EvaluateNew(genes[known:end], costs[known:end], draw, vary)

	for k := end; k < len(genes); k++ {
		p.allocate(k)
		copy(genes[k], genes[k-end])
		costs[k] = costs[k-end]
	}
	p.promoteChildren()
	p.bestCost = p.parents.costs[0]
	p.idle = 0
}

// allocate gives place k of both generations its memory. That is done late, so that a large population with
// little time spends none on individuals that are never scored.
func (p *generational) allocate(k int) {
	for _, g := range []generation{p.parents, p.children} {
		if g.genes[k] == nil {
			g.genes[k] = make([]int, len(p.operators.problem.Sizes))
		}
	}
}

// evolve makes the next generation: steps 5 to 8 of MAG's flow.
func (p *generational) evolve() error {
	if p.idle > p.patience {
		p.populate(nil)
		return nil
	}
	n := p.offspring
	if err := p.operators.pair(p.run.Rand(), p.parents.costs, p.matings[:n], p.chosen); err != nil {
		return err
	}
	breed := p.breed
	if p.guide != nil {
		p.breedScreened()
		breed = nil
	}
	p.run.EvaluateNew(p.children.genes[:n], p.children.costs[:n], breed, p.vary)

	survivors := generation{genes: p.children.genes[n:], costs: p.children.costs[n:]}
	for k := range survivors.genes {
		copy(survivors.genes[k], p.parents.genes[k])
		survivors.costs[k] = p.parents.costs[k]
	}
	if p.operators.problem.Violation != nil { // the penalty has changed
		p.run.EvaluateAll(survivors.genes, survivors.costs, nil)
	}
	p.promoteChildren()

	p.idle++
	if p.parents.costs[0] < p.bestCost {
		p.bestCost = p.parents.costs[0]
		p.idle = 0
	}
	return nil
}

// vectors leaves out the places that a short budget has left empty.
func (p *generational) vectors() (xs [][]int, costs []float64) {
	for k, x := range p.parents.genes {
		if x != nil {
			xs = append(xs, x)
			costs = append(costs, p.parents.costs[k])
		}
	}
	return xs, costs
}

func (p *generational) add(x []int) error {
	p.parents, p.children = p.children, p.parents
	worst := len(p.children.genes) - 1
	copy(p.children.genes[worst], x)
	p.children.costs[worst] = p.run.Evaluate(x)
	p.promoteChildren()
	return nil
}

func (p *generational) breed(k int) {
	m := p.matings[k]
	p.operators.breed(m.rng, m.rates, p.children.genes[k], p.parents.genes[m.first], p.parents.genes[m.second])
}

// breedScreened makes each child the most promising of many from its parents.
func (p *generational) breedScreened() {
	p.guide.Learn()
	for k := range p.offspring {
		p.guide.Screen(p.children.genes[k], func() { p.breed(k) })
	}
}

func (p *generational) vary(k, _ int) { p.operators.vary(p.matings[k].rng, p.children.genes[k]) }

// promoteChildren makes the children the parents, best first. A survivor ranks
// behind a child of equal cost, so that the population drifts across plateaus.
func (p *generational) promoteChildren() {
	for k := range p.order {
		p.order[k] = k
	}
	costs := p.children.costs
	slices.SortFunc(p.order, func(a, b int) int { return cmp.Or(cmp.Compare(costs[a], costs[b]), a-b) })
	for rank, k := range p.order {
		p.parents.genes[rank], p.children.genes[k] = p.children.genes[k], p.parents.genes[rank]
		p.parents.costs[rank] = costs[k]
	}
}
