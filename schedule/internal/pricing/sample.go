package pricing

import "math"

// sampleTasks returns the tasks on which to balance the prices in an epoch, and the selection of their
// pairs. Where each task ties among many nodes, it says something about all of them, and a sample of the
// tasks tells as much as all would.
func sampleTasks(r *relaxation, epoch int, smoothing float64) ([]int, selection) {
	sel := epochSelection(smoothing)
	minSample := r.model.Thresholds.SampleTasks
	if len(r.placed) < 2*minSample {
		return r.placed, sel
	}

	// The noise in a node's load falls with the tasks that consider it. It moves the price
	// less, the more readily those tasks go elsewhere, and should move it less than the smoothing.
	ties := meanTies(r, epoch, smoothing)
	mobility := ties - 1 + smoothing
	wanted := float64(r.model.Nodes) / ties * max(minDraws, sampleDraws/(mobility*mobility))

	// Samples grow from epoch to epoch, or their noise could keep the prices from resting.
	size := max(wanted, float64(minSample)) * math.Pow(sampleGrowth, float64(epoch))
	stride := int(float64(len(r.placed)) / size)
	if stride <= 1 {
		return r.placed, sel
	}
	sel.maxPairs *= stride
	return oneIn(stride, r.placed, epoch), sel
}

// meanTies estimates, from a few tasks, how many nodes cost a task within the smoothing of its cheapest.
// The mean is harmonic.
func meanTies(r *relaxation, epoch int, smoothing float64) float64 {
	m := r.model
	probes := max(m.Thresholds.SampleTasks/samplePerProbe, 1)
	row := m.NewRow()
	s := newShortlister(r, epochSelection(smoothing))

	reciprocals := 0.0
	for _, i := range oneIn(len(r.placed)/probes, r.placed, epoch)[:probes] {
		m.Fill(row, i)
		s.price(i, row)
		tied := s.within(minOf(s.pays) * (1 + smoothing))
		reciprocals += 1 / float64(len(tied))
	}
	return float64(probes) / reciprocals
}

// oneIn picks one task from each run of stride tasks. The pick depends on the epoch.
func oneIn(stride int, tasks []int, epoch int) []int {
	picked := make([]int, len(tasks)/stride)
	for run := range picked {
		picked[run] = tasks[run*stride+int(noise(run, epoch)*float64(stride))]
	}
	return picked
}

// noise returns a number from 0 to 1 that looks random but is a hash of its arguments.
func noise(i, j int) float64 {
	h := (uint64(i)<<32 ^ uint64(j)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return float64(int64(h>>11)) * 0x1p-53
}
