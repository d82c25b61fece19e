package dispatch

import (
	"maps"
	"math"
	"slices"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
)

// A kind holds what is known about the run times of one type of work. A pace is the
// seconds that a node, running nothing else, takes for one second of Task.Duration.
type kind struct {
	jobs    int           // the active ones
	used    uint64        // the serial of its latest job
	weights aco.Resources // of that job

	pace      float64 // on a node with the best resources
	samples   float64
	estimates []estimate // by seat; may be short
}

// An estimate is one node's pace for one kind.
type estimate struct {
	pace    float64
	samples float64 // 0 if the node has run nothing of the kind
	at      float64 // the time of the last one
}

// idleKinds is how many kinds without an active job are sure to be remembered.
const idleKinds = 256

func (d *Dispatcher) holdKind(name string, weights aco.Resources) *kind {
	k := d.kinds[name]
	if k == nil {
		if len(d.kinds) >= 2*max(d.keptKinds, idleKinds) {
			d.forgetKinds()
		}
		k = &kind{pace: 1}
		d.kinds[name] = k
	}
	k.jobs++
	k.used, k.weights = d.submissions, weights
	return k
}

// forgetKinds drops the idle kinds that the latest jobs have not used. The next
// sweep is put off until the kinds have doubled, which keeps its mean cost constant.
func (d *Dispatcher) forgetKinds() {
	var idle []uint64
	for _, k := range d.kinds {
		if k.jobs == 0 {
			idle = append(idle, k.used)
		}
	}
	if extra := len(idle) - idleKinds; extra > 0 {
		slices.Sort(idle)
		maps.DeleteFunc(d.kinds, func(_ string, k *kind) bool { return k.jobs == 0 && k.used < idle[extra] })
	}
	d.keptKinds = len(d.kinds)
}

// pace predicts a node's pace. Without history it follows from the node's fitness,
// and it returns there as the history grows old.
func (d *Dispatcher) pace(k *kind, n *node, fitness float64) float64 {
	guess := k.pace / fitness
	if n.seat >= len(k.estimates) || k.estimates[n.seat].samples == 0 {
		return guess
	}
	e := &k.estimates[n.seat]
	age := (d.now - e.at) / d.halfLife
	return guess + (e.pace-guess)/(1+age*age*age*age)
}

// learn updates the paces from an attempt that succeeded. With crowding this is
// MAG's equation 7, reconstructed:
//
//	ETC = (n_new/n_prev)·[(1−ρ)·ETC_prev + ρ·RT_prev]
//
// Paces are kept at n = 1, and the first few run times weigh more than ρ.
func (d *Dispatcher) learn(a *attempt) {
	n, j, k := a.group.node, a.task.job, a.task.job.kind
	elapsed := d.now - a.began
	alone := 0.0
	if elapsed > 0 {
		crowding := max((n.crowded-a.crowded)/elapsed, 1)
		// The transfer is only a prediction, so it may not explain the whole time away.
		alone = max(elapsed/crowding-a.transfer, elapsed/crowding/10)
	}
	observed, fitness := alone/a.task.work, d.fitness(n, j.weights)

	k.samples++
	k.pace += max(d.smoothing/8, 1/k.samples) * (observed*fitness - k.pace)

	pace := d.pace(k, n, fitness)
	if missing := n.seat + 1 - len(k.estimates); missing > 0 {
		k.estimates = append(k.estimates, make([]estimate, missing)...)
	}
	e := &k.estimates[n.seat]
	e.samples++
	e.pace, e.at = pace+max(d.smoothing, 1/(e.samples+1))*(observed-pace), d.now
}

// crowding returns the factor by which so many running tasks slow each other.
func (n *node) crowding(running float64) float64 {
	if n.cores == 0 {
		return 1
	}
	return max(running/float64(n.cores), 1)
}

// occupy changes the number of tasks that n runs.
func (n *node) occupy(now float64, change int) {
	n.crowded += (now - n.crowdedAt) * n.crowding(float64(n.running))
	n.crowdedAt = now
	n.running += change
}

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

func (d *Dispatcher) quote(j *job, b *slotGroup) quote {
	n, p := b.node, b.pool
	// A task shares the node with those that run, or with the node's part of the queue.
	sharing := float64(min(len(b.running)+1, b.slots))
	sharing = max(sharing, float64(b.slots)*min(float64(p.queued+p.running)/float64(p.slots), 1))
	fitness := d.fitness(n, j.weights)
	return quote{
		node:        n.name,
		pace:        d.pace(j.kind, n, fitness),
		bandwidth:   n.hardware.Bandwidth,
		crowding:    n.crowding(sharing + float64(n.running-len(b.running))),
		failureRate: d.failureRate(n),
		bias:        d.bias(fitness * n.level),
	}
}

// bias returns τ^−PheromoneWeight, with τ relative to the fleet's. The trail's rules
// allow any ratio, so it is bounded to keep costs and their inverses finite.
func (d *Dispatcher) bias(pheromone float64) float64 {
	const widest = 1e50
	relative := min(max(pheromone/d.fleet.level, 1/widest), widest)
	return math.Exp(-d.pheromone * math.Log(relative))
}

func (q *quote) transfer(t *task) float64 {
	if t.bytes == 0 || q.bandwidth == 0 || slices.Contains(t.holders, q.node) {
		return 0
	}
	return t.bytes / q.bandwidth
}

// time predicts how long one attempt at t holds its slot. It is finite and above 0.
func (q *quote) time(t *task) float64 {
	return min(max((t.work*q.pace+q.transfer(t))*q.crowding, 1e-9), 1e9)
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

// remaining predicts the seconds until a ends. An attempt that is overdue is expected
// to need a part of its delay again, so a stuck node looks ever worse.
func (a *attempt) remaining(now float64) float64 {
	left := a.due - now
	return max(left, -left/2, (a.due-a.began)/10)
}

// wait predicts the seconds until b can start a task of j.
func (d *Dispatcher) wait(j *job, b *slotGroup) float64 {
	if len(b.running) < b.slots && j.demand.fits(b.node) {
		return 0
	}
	soonest := math.Inf(1)
	for _, other := range b.node.groups {
		if other == b || len(b.running) < b.slots { // any pool may hold the capacity
			for _, a := range other.running {
				soonest = min(soonest, a.remaining(d.now))
			}
		}
	}
	return soonest
}
