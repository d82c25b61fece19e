package sa

import (
	"math"
	"slices"
)

// The range of temperatures. The lowest is the smallest normal float, and the highest leaves room for sums.
const coldest, hottest = 0x1p-1022, math.MaxFloat64 / 32

// A calibration is what a chain has learnt of its problem.
type calibration struct {
	start, end float64 // the temperatures that suit it
	top        float64 // the temperature that would undo the descent's large gains
	unit       float64 // the moves in which a cooling's length is measured; 0 before the first
	coolings   int
	pace       float64 // the time of a move, in nanoseconds
	penalty    penalty
}

// Temperatures are calibrated by a descent. Its last gains show the size of the steps by which good states differ, and
// its larger gains the steps that a cooling must also be able to undo.
type descent struct {
	gains, losses        recent // of the moves that were taken, and refused
	moves, idle          int64  // in all, and since the last gain
	extensions           int    // of its share of the budget
	lateMoves, lateGains int    // since the last extension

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
	d.moves++
	d.idle++
	d.lateMoves++
	if !ok {
		return
	}
	if delta < 0 {
		d.idle = 0
		d.lateGains++
	}
	size := math.Abs(delta)
	switch {
	case size == 0 || math.IsInf(size, 1) || math.IsNaN(size):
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

// gainsBriskly reports whether the descent is worth another share of the budget. Toward feasibility, any gain is.
func (d *descent) gainsBriskly(size int, infeasible bool) bool {
	brisk := d.lateGains >= min(size/briskParts, d.lateMoves/briskMoves)
	return d.lateGains > 0 && (infeasible || brisk)
}

func (d *descent) extend() {
	d.extensions++
	d.lateMoves = 0
	d.lateGains = 0
}

// temperatures returns the range that suits the problem, and a top that would undo even the gains of a penalty. If all
// moves were level, they are next to 0.
//
// A range that is too wide wastes some of the time, but one that is too narrow leaves a choice frozen or unsettled
// however long a cooling is. So it covers the steps of all sizes.
func (d *descent) temperatures() (start, end, top float64) {
	start, end = d.fineTemperatures()
	gains, losses := d.gains.tail(math.MaxInt), d.losses.tail(math.MaxInt)
	if len(gains) == 0 {
		return start, end, 0
	}
	top = topFactor * quantile(gains, topQuantile)

	all := merged(gains, losses)
	rounding := all[len(all)-1] * roundingNoise
	end = min(end, smallFactor*quantile(all[len(below(all, rounding)):], smallQuantile))

	limit := penaltyLevel(all, sureGap)
	gains = below(gains, limit)
	if len(gains) > 0 {
		undoing := topFactor * quantile(gains, topQuantile)
		start = max(start, undoing, min(accepting(below(losses, limit)), mostAboveTop*undoing))
	}
	return min(start, hottest), max(end, coldest), top
}

// fineTemperatures returns the range that suits the last gains. Most other moves are far worse, and say nothing however
// many they are.
func (d *descent) fineTemperatures() (start, end float64) {
	steps := d.steps()
	if len(steps) == 0 {
		return coldest, coldest
	}
	start = max(startFactor*quantile(steps, startQuantile), coldest)
	end = max(min(endFactor*quantile(steps, endQuantile), start/leastSpan), coldest)
	return start, end
}

// hasSeveralScales reports whether some steps are far larger than the others, with none between.
func (d *descent) hasSeveralScales() bool {
	all := merged(d.gains.tail(math.MaxInt), d.losses.tail(math.MaxInt))
	return penaltyLevel(all, likelyGap) < math.Inf(1)
}

// accepting returns the temperature at which the share startAcceptance of some sorted losses would be taken.
func accepting(losses []float64) float64 {
	if len(losses) == 0 {
		return 0
	}
	const precision = 0.05
	// The temperature for the smallest loss alone is too low, and the one for the largest too high.
	low := math.Log(losses[0]) - math.Log(-math.Log(startAcceptance))
	high := low + math.Log(losses[len(losses)-1]) - math.Log(losses[0])
	for high-low > precision {
		middle := (low + high) / 2
		temperature, taken := math.Exp(middle), 0.0
		for _, loss := range losses {
			taken += math.Exp(-loss / temperature)
		}
		if taken > startAcceptance*float64(len(losses)) {
			high = middle
		} else {
			low = middle
		}
	}
	return math.Exp(low)
}

// steps returns a sorted sample of the sizes by which good states differ.
func (d *descent) steps() []float64 {
	const enough = 8
	gains := d.gains.tail(max(int(lateShare*float64(d.gains.count)), enough))
	losses := d.losses.tail(math.MaxInt)
	limit := penaltyLevel(merged(gains, losses), likelyGap)
	steps := below(gains, limit)
	if len(steps) >= enough/2 {
		return steps
	}
	losses = below(losses, limit) // as at a warm start; the smallest losses are steps too
	return merged(steps, losses[:min(enough, len(losses))])
}

func merged(a, b []float64) []float64 { return slices.Sorted(slices.Values(slices.Concat(a, b))) }

func quantile(sorted []float64, share float64) float64 {
	return min(sorted[int(share*float64(len(sorted)))], hottest)
}

// penaltyLevel takes sorted sizes of deltas. If a cost holds penalties, they lie above a gap of at least some ratio,
// and it returns the first size past that. A gap among the very smallest is chance.
func penaltyLevel(sizes []float64, gap float64) float64 {
	for k := max(len(sizes)/32, 6); k < len(sizes); k++ {
		if sizes[k] > gap*sizes[k-1] && sizes[k-1] > sizes[len(sizes)-1]*roundingNoise {
			return sizes[k]
		}
	}
	return math.Inf(1)
}

func below(sorted []float64, limit float64) []float64 {
	n, _ := slices.BinarySearch(sorted, limit)
	return sorted[:n]
}
