package aco

import (
	"math"

	"github.com/metasched/metasched"
)

// Resources holds a figure for each of the four resources that MAG weighs: an
// amount in any unit, or a weight. All are finite and at least 0.
type Resources struct {
	_ [0]func()

	CPU, Memory, Disk, Bandwidth float64
}

func (r Resources) list() [4]float64 { return [4]float64{r.CPU, r.Memory, r.Disk, r.Bandwidth} }

// Validate returns an error that matches [metasched.ErrInvalid] if a figure is
// negative or not finite.
func (r Resources) Validate() error {
	names := [4]string{"CPU", "Memory", "Disk", "Bandwidth"}
	for k, value := range r.list() {
		if !(value >= 0 && value < math.Inf(1)) {
			return metasched.Invalidf("aco: Resources.%s is %v, want a finite number of at least 0", names[k], value)
		}
	}
	return nil
}

// Pheromone returns the initial pheromone, from 0 to 1, of a holder of the
// resources r (MAG's equation 4, as printed):
//
//	τ(0) = a·cpu/cpu₀ + b·memory/memory₀ + c·disk/disk₀ + d·bandwidth/bandwidth₀
//
// Each ratio is capped at 1, and a threshold of 0 is always met. The weights a to
// d describe the type of work and are scaled to sum to 1; all 0 means all equal.
// The result is meaningful if all three pass [Resources.Validate].
func (r Resources) Pheromone(thresholds, weights Resources) float64 {
	have, enough := r.list(), thresholds.list()
	weight := weights.list()
	if weight == [4]float64{} {
		weight = [4]float64{1, 1, 1, 1}
	}
	// Huge weights would overflow in the sum, and tiny ones vanish in the products.
	// Scaling by a power of two prevents both, and rounds nothing that matters.
	const leastNormal = -1022
	_, exponent := math.Frexp(max(weight[0], weight[1], weight[2], weight[3]))
	scale := math.Ldexp(1, -max(exponent, leastNormal))

	var sum, total float64
	for k := range have {
		ratio := 1.0
		if have[k] < enough[k] {
			ratio = have[k] / enough[k]
		}
		share := weight[k] * scale
		sum += share * ratio
		total += share
	}
	return sum / total
}
