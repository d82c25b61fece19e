package dispatch

import (
	"math"
	"slices"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
)

// An estimator puts together what has been learnt about a node's speed, failures and pheromone.
type estimator struct {
	*shared
	health    *health.Monitor
	predictor *predictor
}

func newEstimator(s *shared, monitor *health.Monitor) *estimator {
	return &estimator{shared: s, health: monitor, predictor: newPredictor(&s.config)}
}

// An estimate says how a node would do at the tasks of one job. It refers to nothing that
// changes, so a plan can use it without the lock.
type estimate struct {
	node        string
	pace        float64
	bandwidth   float64
	crowding    float64
	failureRate float64
	bias        float64 // what pheromone multiplies a time by
}

func (es *estimator) estimate(j *job, n *node) estimate {
	p := j.pool
	slots := float64(n.capacity.Of(p.id))
	busy := slots - float64(n.free.Of(p.id))
	// A task shares the node with the tasks that run, or with the node's part of the queue.
	poolLoad := min(float64(p.queued+p.running)/float64(max(p.slots, 1)), 1)
	sharing := max(min(busy+1, slots), slots*poolLoad)
	fitness := es.predictor.fitness(n, j.weights)
	return estimate{
		node:        n.spec.Name,
		pace:        es.predictor.pace(j.kind, n, fitness, es.clock.now) * j.scale.Factor(0),
		bandwidth:   n.spec.Hardware.Bandwidth,
		crowding:    n.crowding(sharing + float64(len(n.running)) - busy),
		failureRate: es.health.FailureRate(&n.health),
		bias:        es.bias(fitness * n.health.Level()),
	}
}

// bias returns τ^−PheromoneWeight, with τ relative to the fleet's. The trail's rules
// allow any ratio, so it is bounded to keep costs and their inverses finite.
func (es *estimator) bias(pheromone float64) float64 {
	const widest = 1e50
	relative := min(max(pheromone/es.health.MeanLevel, 1/widest), widest)
	return math.Exp(-es.config.pheromone * math.Log(relative))
}

// loadBias is the part of a node's bias that is due to what it runs.
func (es *estimator) loadBias(n *node) float64 {
	return math.Pow(max(n.health.Level()/n.health.Trail().Standing, 1e-50), -es.config.pheromone)
}

func (e *estimate) transfer(t *task) float64 {
	if t.bytes == 0 || e.bandwidth == 0 || slices.Contains(t.holders, e.node) {
		return 0
	}
	return t.bytes / e.bandwidth
}

// time predicts how long one attempt at t holds its slot. It is finite and above 0.
func (e *estimate) time(t *task) float64 {
	return min(max((t.work*e.pace+e.transfer(t))*e.crowding, 1e-9), 1e9)
}

// atMost is a time that an attempt at t seldom exceeds. It is +Inf if there is nothing to go by.
func (e *estimate) atMost(t *task) float64 {
	switch j := t.job; {
	case j.kind.Known():
		return 2 * e.time(t)
	case j.guessed:
		return 2 * max(e.time(t), t.work)
	}
	return math.Inf(1)
}

// leastCost is the cost of t if it needed no transfer and no retry.
func (e *estimate) leastCost(t *task) float64 { return min(t.work*e.pace*e.crowding, 1e9) * e.bias }

// cost is the time by which nodes are compared: what t is expected to take if every
// failure makes it start again, weighted by pheromone. Ranking by it is ranking by
// τ^α·η^β, MAG's equation 8.
func (e *estimate) cost(t *task) float64 {
	const mostFailures = 10 // expected during one attempt, to keep costs finite
	time := e.time(t)
	if e.failureRate > 0 {
		restarting := reliability.Node{FailureRate: min(e.failureRate, mostFailures/time), Recoverable: 1, Restart: true}
		time = restarting.Attempt(time).Time
	}
	return time * e.bias
}
