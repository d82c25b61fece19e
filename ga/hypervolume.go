package ga

import (
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/pareto"
)

// Hypervolume returns the volume that some costs, such as [Front.Costs], dominate up to a reference point. It is the
// usual figure by which fronts are compared, and higher is better. Give all of them the same reference, a little
// above the worst cost that matters in each objective. A point that is not below it in every objective adds nothing.
//
// It is exact. Its time grows as n·log n for two objectives, as n²·log n for three, and steeply from there.
func Hypervolume(costs [][]float64, reference []float64) (float64, error) {
	notFinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	if len(reference) == 0 || slices.ContainsFunc(reference, notFinite) {
		return 0, metasched.Invalidf("ga: the reference is %v, want a finite number for each objective", reference)
	}
	var inside [][]float64
	for k, point := range costs {
		if len(point) != len(reference) || !(slices.Min(point) > math.Inf(-1)) {
			return 0, metasched.Invalidf("ga: costs[%d] is %v, want a number for each of the reference's %d",
				k, point, len(reference))
		}
		if slices.EqualFunc(point, reference, func(cost, limit float64) bool { return cost < limit }) {
			inside = append(inside, point)
		}
	}
	return pareto.Hypervolume(inside, reference), nil
}
