package ga

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/internal/pareto"
)

// survivors returns the best size of the candidates, best first, by constrained domination: the
// feasible by front and within a front by crowding distance, then the others by violation.
//
// Of feasible candidates with equal costs, all but the first rank behind every front, so that copies of a
// few cannot fill the population. With children ahead of their parents, it drifts across plateaus.
func survivors(candidates []*individual, size int) []*individual {
	var feasible, infeasible []*individual
	for _, c := range candidates {
		if c.violation == 0 {
			feasible = append(feasible, c)
		} else {
			infeasible = append(infeasible, c)
		}
	}
	slices.SortStableFunc(feasible, func(a, b *individual) int { return slices.Compare(a.costs, b.costs) })
	slices.SortStableFunc(infeasible, func(a, b *individual) int { return cmp.Compare(a.violation, b.violation) })

	var distinct, copies []*individual
	for k, c := range feasible {
		if k > 0 && slices.Equal(c.costs, feasible[k-1].costs) {
			copies = append(copies, c)
		} else {
			distinct = append(distinct, c)
		}
	}
	best := make([]*individual, 0, len(candidates))
	for _, front := range fronts(distinct) {
		if len(best) == size {
			break
		}
		for _, k := range pareto.Thin(costsOf(front), size-len(best)) {
			best = append(best, front[k])
		}
	}
	best = append(append(best, copies...), infeasible...)
	return best[:min(size, len(best))]
}

// fronts groups individuals by their rank in non-dominated sorting.
func fronts(individuals []*individual) [][]*individual {
	var byRank [][]*individual
	for k, rank := range pareto.Ranks(costsOf(individuals)) {
		for len(byRank) <= rank {
			byRank = append(byRank, nil)
		}
		byRank[rank] = append(byRank[rank], individuals[k])
	}
	return byRank
}

func costsOf(individuals []*individual) [][]float64 {
	costs := make([][]float64, len(individuals))
	for k, one := range individuals {
		costs[k] = one.costs
	}
	return costs
}
