package dispatch

import (
	"math"
	"slices"

	"github.com/metasched/metasched/reliability"
)

// A quote holds a node's terms for the tasks of one job. It refers to nothing that
// changes, so a plan can use it without the lock.
type quote struct {
	node        string
	pace        float64
	bandwidth   float64
	crowding    float64
	failureRate float64
	bias        float64 // what pheromone multiplies a time by
}

func (d *Dispatcher) quote(j *job, n *node) quote {
	p := j.pool
	slots := float64(n.capacity.Of(p.id))
	busy := slots - float64(n.free.Of(p.id))
	// A task shares the node with those that run, or with the node's part of the queue.
	sharing := max(min(busy+1, slots), slots*min(float64(p.queued+p.running)/float64(max(p.slots, 1)), 1))
	fitness := d.predictor.fitness(n, j.Weights)
	return quote{
		node:        n.Spec.Name,
		pace:        d.predictor.pace(j.kind, n, fitness, d.clock.Now) * j.Scale.Factor(0),
		bandwidth:   n.Spec.Hardware.Bandwidth,
		crowding:    n.crowding(sharing + float64(len(n.running)) - busy),
		failureRate: d.health.FailureRate(&n.Health),
		bias:        d.bias(fitness * n.Health.Level()),
	}
}

// bias returns τ^−PheromoneWeight, with τ relative to the fleet's. The trail's rules
// allow any ratio, so it is bounded to keep costs and their inverses finite.
func (d *Dispatcher) bias(pheromone float64) float64 {
	const widest = 1e50
	relative := min(max(pheromone/d.health.MeanLevel, 1/widest), widest)
	return math.Exp(-d.config.pheromone * math.Log(relative))
}

// loadBias is the part of a node's bias that is due to what it runs.
func (d *Dispatcher) loadBias(n *node) float64 {
	return math.Pow(max(n.Health.Level()/n.Health.Trail().Standing, 1e-50), -d.config.pheromone)
}

func (q *quote) transfer(t *task) float64 {
	if t.Bytes == 0 || q.bandwidth == 0 || slices.Contains(t.Holders, q.node) {
		return 0
	}
	return t.Bytes / q.bandwidth
}

// time predicts how long one attempt at t holds its slot. It is finite and above 0.
func (q *quote) time(t *task) float64 {
	return min(max((t.Work*q.pace+q.transfer(t))*q.crowding, 1e-9), 1e9)
}

// atMost is a time that an attempt at t seldom exceeds. It is +Inf if there is nothing to go by.
func (q *quote) atMost(t *task) float64 {
	switch j := t.job; {
	case j.kind.Known():
		return 2 * q.time(t)
	case j.Guessed:
		return 2 * max(q.time(t), t.Work)
	}
	return math.Inf(1)
}

// cost is the time by which nodes are compared: what t is expected to take if every
// failure makes it start again, weighted by pheromone. Ranking by it is ranking by
// τ^α·η^β, MAG's equation 8.
func (q *quote) cost(t *task) float64 {
	time := q.time(t)
	if q.failureRate > 0 {
		restarting := reliability.Node{FailureRate: min(q.failureRate, hopeless/time), Recoverable: 1, Restart: true}
		time = restarting.Attempt(time).Time
	}
	return time * q.bias
}

// hopeless caps the failures expected during one attempt, to keep costs finite.
const hopeless = 10
