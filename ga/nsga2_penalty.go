package ga

import (
	"math"
	"slices"
)

// These were chosen by measurement, on OSY, knapsacks and sums that must be exact.
const (
	guardedShare  = 0.3  // of a population, the places that go to feasible vectors first
	feasibleShare = 0.05 // of the other places, below which the weight rises, and otherwise falls
	weightStep    = 1.02
	firstWeight   = 0.5 // over the highest violation
	weightRange   = 1e6 // how far it may go from its first value
)

// A frontPenalty lets NSGA-II cross infeasible ground. Some places in a population are filled by constrained
// domination, so that it never loses its feasible front. For the others, each cost is raised by
//
//	weight · violation · the range of that objective
//
// and the weight adapts so that they lie just outside the feasible region.
type frontPenalty struct {
	weight, first float64 // 0 until feasible and infeasible vectors have met
}

// survivors returns the best size of the candidates, best first.
func (p *frontPenalty) survivors(candidates []*individual, size int) []*individual {
	finite := slices.DeleteFunc(slices.Clone(candidates), (*individual).infinite)
	least, most := span(finite, func(one *individual) float64 { return one.violation })
	if !(least == 0 && most > 0) {
		return survivors(candidates, size)
	}
	if p.weight == 0 {
		p.first = min(firstWeight/most, 1e200)
		p.weight = p.first
	}

	guarded := survivors(candidates, int(math.Ceil(guardedShare*float64(size))))
	others := p.penalisedSurvivors(without(candidates, guarded), size-len(guarded), objectiveRanges(finite))
	p.adapt(others)
	return interleave(guarded, others)
}

// penalisedSurvivors ranks stand-ins for the candidates, which have the penalty in their costs.
func (p *frontPenalty) penalisedSurvivors(candidates []*individual, size int, ranges []float64) []*individual {
	standIns := make([]*individual, len(candidates))
	originals := make(map[*individual]*individual, len(candidates))
	for k, one := range candidates {
		standIns[k] = p.penalised(one, ranges)
		originals[standIns[k]] = one
	}
	chosen := survivors(standIns, size)
	for k, standIn := range chosen {
		chosen[k] = originals[standIn]
	}
	return chosen
}

func (p *frontPenalty) penalised(one *individual, ranges []float64) *individual {
	if one.violation == 0 || one.infinite() {
		return one
	}
	costs := slices.Clone(one.costs)
	share := min(p.weight*one.violation, math.MaxFloat64)
	for j := range costs {
		costs[j] = min(costs[j]+share*ranges[j], math.MaxFloat64)
	}
	return &individual{costs: costs}
}

func (p *frontPenalty) adapt(chosen []*individual) {
	feasible := 0
	for _, one := range chosen {
		if one.violation == 0 {
			feasible++
		}
	}
	if float64(feasible) < feasibleShare*float64(len(chosen)) {
		p.weight = min(p.weight*weightStep, p.first*weightRange)
	} else {
		p.weight = max(p.weight/weightStep, p.first/weightRange)
	}
}

// objectiveRanges returns how far each cost varies among some individuals, of which there is at least one.
func objectiveRanges(individuals []*individual) []float64 {
	ranges := make([]float64, len(individuals[0].costs))
	for j := range ranges {
		least, most := span(individuals, func(one *individual) float64 { return one.costs[j] })
		ranges[j] = min(most-least, math.MaxFloat64)
	}
	return ranges
}

func span(individuals []*individual, figure func(*individual) float64) (least, most float64) {
	least = math.Inf(1)
	most = math.Inf(-1)
	for _, one := range individuals {
		least = min(least, figure(one))
		most = max(most, figure(one))
	}
	return least, most
}

func without(all, some []*individual) []*individual {
	excluded := make(map[*individual]bool, len(some))
	for _, one := range some {
		excluded[one] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(one *individual) bool { return excluded[one] })
}

// interleave takes from two rankings in turn, so that the best of both become parents.
func interleave(a, b []*individual) []*individual {
	merged := make([]*individual, 0, len(a)+len(b))
	for k := range max(len(a), len(b)) {
		if k < len(a) {
			merged = append(merged, a[k])
		}
		if k < len(b) {
			merged = append(merged, b[k])
		}
	}
	return merged
}
