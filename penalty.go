package metasched

import "math"

// A penalty turns a score into one figure, cost + weight·violation. After each iteration the weight
// rises if the lowest figure was an infeasible vector's, and otherwise falls. That keeps a search
// near the edge of what is feasible, where the best vectors usually lie.
type penalty struct {
	weight  float64 // 0 until a violation has been seen
	settled bool    // whether the weight has been set from a range of scores

	low, high score // the range of the finite scores

	// The lowest figure of this iteration, and whether it is feasible.
	lowest   float64
	feasible bool
}

// The factors by which the weight changes. The best of an iteration is feasible in a third of them.
const weightRise, weightFall = 1.05, 1.1

func newPenalty() penalty {
	inf := math.Inf(1)
	return penalty{low: score{inf, inf}, high: score{-inf, 0}, lowest: inf}
}

func (p *penalty) apply(s score) float64 {
	if math.IsInf(s.cost, 1) || math.IsInf(s.violation, 1) {
		return math.Inf(1)
	}
	if !p.settled {
		p.low = score{min(p.low.cost, s.cost), min(p.low.violation, s.violation)}
		p.high = score{max(p.high.cost, s.cost), max(p.high.violation, s.violation)}
	}
	figure := s.cost
	if s.violation > 0 {
		if p.weight == 0 {
			p.set((1 + math.Abs(s.cost)) / s.violation)
		}
		figure = min(s.cost+p.weight*s.violation, math.MaxFloat64)
	}
	if figure < p.lowest {
		p.lowest = figure
		p.feasible = s.violation == 0
	}
	return figure
}

// adapt ends an iteration.
func (p *penalty) adapt() {
	switch {
	case p.weight == 0 || math.IsInf(p.lowest, 1):
	case !p.settled && p.high.cost > p.low.cost && p.high.violation > p.low.violation:
		p.settled = true
		p.set((p.high.cost - p.low.cost) / (p.high.violation - p.low.violation))
	case p.feasible:
		p.set(p.weight / weightFall)
	default:
		p.set(p.weight * weightRise)
	}
	p.lowest = math.Inf(1)
}

func (p *penalty) set(weight float64) { p.weight = min(max(weight, 1e-300), 1e300) }
