package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/metasched/metasched"
)

// A memetic is a genetic algorithm that improves each child: by justification, and then perhaps by tabu search.
//
// It keeps its population diverse by deterministic crowding: a child competes only with the parent that it is more like.
// The population is as large as the budget can bring to converge, and loses its worst members as the budget is spent.
// An iteration is a round of some milliseconds.
type memetic struct {
	space *Space
	tabu  bool
	bound int64 // on the makespan
}

// A population changes only between rounds. During one, the breeders read it.
type population struct {
	memetic
	run      *metasched.Run
	breeders []*breeder
	members  []*member
	births   float64
	size     float64 // of the initial population
}

func (m memetic) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		p := &population{memetic: m, run: run, size: 2}
		breeders, starts := 2, run.Starts() // without a time limit, the result must not depend on the workers
		if options.Time > 0 {
			breeders = min(run.Options().Workers, maxBreeders)
		}
		for k := range breeders {
			p.breeders = append(p.breeders, newBreeder(p, starts[min(k, len(starts)):min(k+1, len(starts))]))
		}
		for run.Next() {
			p.evolve()
		}
		return nil
	})
}

// evolve is a round. It takes the children in a fixed order.
func (p *population) evolve() {
	work := listRoundWork
	if p.tabu {
		work = tabuRoundWork
	}
	quota := max(min(int64(work/len(p.space.model.Pending)), p.run.EvaluationsLeft()/int64(len(p.breeders))), 1)
	p.run.Parallel(len(p.breeders), func(k int) { p.breeders[k].breed(quota) })
	for _, b := range p.breeders {
		p.run.Count(min(b.spent, p.run.EvaluationsLeft()), 0)
		for _, child := range b.offspring {
			p.admit(child)
		}
	}
	p.resize()
}

func (p *population) admit(c child) {
	if c.cost < p.run.Stats().Cost {
		p.run.Keep(p.space.Encode(c.schedule), c.cost)
	}
	if c.unfinished {
		return
	}
	switch p.births++; {
	case math.IsInf(c.cost, 1):
	case c.closestParent == nil:
		p.members = append(p.members, &c.member)
	case c.cost <= c.closestParent.cost:
		*c.closestParent = c.member
	}
}

func (p *population) initializing() bool { return p.births < p.size || len(p.members) < 2 }

// resize fits the initial population to the births that the budget promises. Later it removes the members that are too many.
func (p *population) resize() {
	used := p.run.Used()
	if p.births <= float64(len(p.members)) && used > 0 { // all so far are initial members
		factor := listSizeFactor
		if p.tabu {
			factor = tabuSizeFactor
		}
		p.size = max(min(factor*math.Sqrt(p.births/used), maxGenes/float64(len(p.space.model.Tasks))), 2)
	} else if keep := max(int(math.Ceil(p.size*(1-used))), 2); len(p.members) > keep {
		slices.SortStableFunc(p.members, func(a, b *member) int { return cmp.Compare(a.cost, b.cost) })
		p.members = slices.Delete(p.members, keep, len(p.members))
	}
}
