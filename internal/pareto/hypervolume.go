package pareto

import (
	"cmp"
	"slices"
)

// Hypervolume returns the volume that some points dominate, up to a reference point that each is below in every
// objective. It is the algorithm of While, Bradstreet and Barone (2012). It reorders the points.
func Hypervolume(points [][]float64, reference []float64) (volume float64) {
	switch {
	case len(points) == 0:
		return 0
	case len(reference) == 1:
		return reference[0] - slices.MinFunc(points, slices.Compare)[0]
	case len(reference) == 2:
		return area(points, reference)
	}

	// From the lowest last cost up, each point adds what it alone dominates in the other objectives.
	points = nondominated(points)
	last := len(reference) - 1
	slices.SortFunc(points, func(a, b []float64) int { return cmp.Compare(a[last], b[last]) })
	for k, point := range points {
		box := 1.0
		for j, limit := range reference[:last] {
			box *= limit - point[j]
		}
		covered := Hypervolume(limitedTo(points[:k], point[:last]), reference[:last])
		volume += (box - covered) * (reference[last] - point[last])
	}
	return volume
}

func area(points [][]float64, reference []float64) (sum float64) {
	slices.SortFunc(points, slices.Compare)
	top := reference[1]
	for _, point := range points {
		if point[1] < top {
			sum += (reference[0] - point[0]) * (top - point[1])
			top = point[1]
		}
	}
	return sum
}

// limitedTo returns the points with only the objectives of a corner, and with no cost below the corner's.
func limitedTo(points [][]float64, corner []float64) [][]float64 {
	limited := slices.Collect(slices.Chunk(make([]float64, len(points)*len(corner)), len(corner)))
	for k, point := range limited {
		for j := range point {
			point[j] = max(points[k][j], corner[j])
		}
	}
	return limited
}

func nondominated(points [][]float64) [][]float64 {
	var archive Archive
	for _, point := range points {
		archive.Add(nil, point)
	}
	return archive.Costs
}
