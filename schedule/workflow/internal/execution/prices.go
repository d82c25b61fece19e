package execution

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A plan is made again many times before it ends, so its own makespan matters less than how much of the cluster's time
// it leaves for the later ones. Each plan therefore pays for the time that it takes of each node. That keeps tasks on
// the nodes that suit them, where the earliest finish alone would waste one that happens to be free.

// prices returns each node's share of the cluster's speed, for one slot.
func (r *Run) prices() []float64 {
	if r.plan.prices == nil {
		r.plan.prices = r.measurePrices()
	}
	return r.plan.prices
}

// measurePrices compares the nodes on a sample of the tasks, by the geometric mean.
func (r *Run) measurePrices() []float64 {
	const sample = 200
	m := r.model
	logSpeeds := make([]float64, len(m.Nodes))
	counts := make([]float64, len(m.Nodes))
	logTimes := make([]float64, len(m.Nodes))
	var usable []int
	for i := 0; i < len(m.Tasks); i += 1 + len(m.Tasks)/sample {
		usable = usable[:0]
		sum := 0.0
		for j := range m.Nodes {
			if time := r.estimate(r.plan.entries[i].Row, j).Time; time != model.None {
				usable = append(usable, j)
				logTimes[j] = math.Log(float64(max(time, 1)))
				sum += logTimes[j]
			}
		}
		for _, j := range usable {
			logSpeeds[j] += sum/float64(len(usable)) - logTimes[j]
			counts[j]++
		}
	}

	prices := make([]float64, len(m.Nodes))
	total := 0.0
	for j := range prices {
		if !r.cluster.nodes[j].closed {
			prices[j] = math.Exp(logSpeeds[j] / max(counts[j], 1))
			total += prices[j] * float64(m.Nodes[j].Slots)
		}
	}
	for j := range prices {
		prices[j] /= max(total, math.SmallestNonzeroFloat64)
	}
	return prices
}

// loadWeight returns what a plan pays for a nanosecond of the whole cluster's time. It is 0 while the estimates hold.
func (r *Run) loadWeight() float64 {
	if len(r.model.Nodes) == 1 {
		return 0
	}
	return maxLoadWeight * min(r.errors.spread()/usualSpread, 1) * r.model.Weights.Makespan
}
