package sa

import (
	"math"
	"slices"
)

// Temperatures are calibrated by a descent. Its last gains show the size of the steps by which
// good states differ. Most other moves are hopeless, and say nothing however many they are.
type descent struct {
	gains, losses        recent // of the moves that were taken, and refused
	moves, idle          int64  // in all, and since the last gain
	extensions           int    // of its share of the budget
	lateMoves, lateGains int    // since the last of those

	earlier *descent // from a warm start, if this one began at random
}

// recent keeps the last few of a series of figures.
type recent struct {
	last  [256]float64
	count int
}

func (r *recent) add(figure float64) {
	r.last[r.count%len(r.last)] = figure
	r.count++
}

// tail returns up to n of the last figures, sorted.
func (r *recent) tail(n int) []float64 {
	figures := make([]float64, min(n, r.count, len(r.last)))
	for k := range figures {
		figures[k] = r.last[(r.count-1-k)%len(r.last)]
	}
	slices.Sort(figures)
	return figures
}

// note takes the delta of a proposal.
func (d *descent) note(delta float64, ok bool) {
	if d.moves, d.idle, d.lateMoves = d.moves+1, d.idle+1, d.lateMoves+1; !ok {
		return
	}
	if delta < 0 {
		d.idle, d.lateGains = 0, d.lateGains+1
	}
	switch size := math.Abs(delta); {
	case size == 0 || !(size < math.Inf(1)):
	case delta < 0:
		d.gains.add(size)
	default:
		d.losses.add(size)
	}
}

// ended reports whether gains have become rare, on a state of so many parts.
func (d *descent) ended(size int) bool {
	return d.moves >= fewestDescentMoves && float64(d.idle) > max(2*float64(size), idleShare*float64(d.moves))
}

// extend reports whether the descent is worth another share of the budget. Toward feasibility, any gain is.
func (d *descent) extend(size int, infeasible bool) bool {
	if d.lateGains == 0 || !infeasible && d.lateGains < min(size/briskParts, d.lateMoves/briskMoves) {
		return false
	}
	d.extensions, d.lateMoves, d.lateGains = d.extensions+1, 0, 0
	return true
}

// temperatures returns the range that suits the landscape, and a top that would undo even large gains. On a flat one they are next to 0.
func (d *descent) temperatures() (start, end, top float64) {
	const least, enough = 0x1p-1022, 8 // the smallest normal float; a sample
	gains, losses := d.gains.tail(max(int(lateShare*float64(d.gains.count)), enough)), d.losses.tail(math.MaxInt)
	limit := penaltyLevel(slices.Sorted(slices.Values(slices.Concat(gains, losses))))
	steps := below(gains, limit)
	if len(steps) < enough/2 { // as at a warm start; the smallest losses are steps too
		losses = below(losses, limit)
		steps = slices.Sorted(slices.Values(slices.Concat(steps, losses[:min(enough, len(losses))])))
	}
	if len(steps) == 0 {
		return least, least, least
	}
	quantile := func(share float64) float64 { return min(steps[int(share*float64(len(steps)))], math.MaxFloat64/32) }
	start = max(startFactor*quantile(startQuantile), least)
	end = max(min(endFactor*quantile(endQuantile), start/leastSpan), least)
	if all := d.gains.tail(math.MaxInt); len(all) > 0 {
		top = topFactor * min(all[int(float64(len(all))*topQuantile)], math.MaxFloat64/32)
	}
	return start, end, top
}

// penaltyLevel takes sorted sizes of deltas. If a cost holds penalties, they lie above a wide gap, and
// it returns the first size past that. A gap among the very smallest is chance.
func penaltyLevel(sizes []float64) float64 {
	for k := max(len(sizes)/32, 6); k < len(sizes); k++ {
		if sizes[k] > penaltyGap*sizes[k-1] && sizes[k-1] > sizes[len(sizes)-1]*roundingNoise {
			return sizes[k]
		}
	}
	return math.Inf(1)
}

func below(sorted []float64, limit float64) []float64 {
	n, _ := slices.BinarySearch(sorted, limit)
	return sorted[:n]
}

// temperatures lays the user's settings over the range that suits the landscape.
func (s Solver) temperatures(start, end float64) (float64, float64) {
	switch {
	case s.StartTemperature > 0 && s.EndTemperature > 0:
		return s.StartTemperature, s.EndTemperature
	case s.StartTemperature > 0:
		return s.StartTemperature, min(end, s.StartTemperature)
	case s.EndTemperature > 0:
		return max(start, s.EndTemperature), s.EndTemperature
	}
	return start, end
}
