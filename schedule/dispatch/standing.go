package dispatch

import (
	"math"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
)

// A standing is a node's record of successes and failures.
//
// A failure may be the task's fault. It makes the node a suspect at once, so that a
// node that fails everything stops drawing work, but goes on the record only when
// the task later succeeds.
type standing struct {
	// trail starts at 1. Its updates are all products, so equation 4 can be a separate
	// factor that follows the heartbeats and each job's weights.
	trail     aco.Trail
	level     float64 // the trail's, times the load factor of equation 6
	failures  reliability.Tally
	suspected int
}

func newStanding(trail aco.Trail) standing {
	s := standing{trail: trail}
	s.refresh()
	return s
}

// refresh must follow each change to the trail.
func (s *standing) refresh() { s.level = s.trail.Level() * s.trail.LoadFactor() }

// convict records a failure whose attempt has already been released.
func (s *standing) convict() {
	s.failures.Events++
	s.trail.Assign() // since Penalize releases one
	s.trail.Penalize()
	s.refresh()
}

func (s *standing) tally() reliability.Tally {
	return s.failures.Add(reliability.Tally{Events: float64(s.suspected)})
}

// settleBlame ends the suspicion on the nodes that failed t.
func (t *task) settleBlame(guilty bool) {
	for _, n := range t.failedOn {
		n.suspected--
		if guilty {
			n.convict()
		}
	}
	t.failedOn = nil
}

// fleet holds the figures of all nodes against which each one is judged.
type fleet struct {
	best  aco.Resources     // the thresholds of equation 4
	prior reliability.Tally // what the fleet's failures say about any one node
	level float64           // the mean of the nodes' levels; finite and above 0

	reviewed float64
	events   int // since then
	tallies  []reliability.Tally
}

func undescribed(r aco.Resources) bool { return r.CPU+r.Memory+r.Disk+r.Bandwidth == 0 }

func (d *Dispatcher) setHardware(n *node, r aco.Resources) {
	n.hardware = r
	best := &d.fleet.best
	best.CPU, best.Memory = max(best.CPU, r.CPU), max(best.Memory, r.Memory)
	best.Disk, best.Bandwidth = max(best.Disk, r.Disk), max(best.Bandwidth, r.Bandwidth)
}

// fitness is τ(0) of equation 4, kept above 0 so that no node is ruled out unseen.
func (d *Dispatcher) fitness(n *node, weights aco.Resources) float64 {
	if undescribed(n.hardware) {
		return 1
	}
	if fitness := n.hardware.Pheromone(d.fleet.best, weights); fitness > 0.01 {
		return fitness
	}
	return 0.01
}

// failureRate returns the failures of n per second of an attempt.
func (d *Dispatcher) failureRate(n *node) float64 {
	tally := n.tally().Add(d.fleet.prior)
	// A node that is shunned gathers no exposure, so its rate would stay as it is while
	// both figures fade. This much credit lets the fading show.
	tally.Exposure += d.halfLife * benefitOfDoubt
	rate, _ := tally.Rate() // sums of counts and of times are valid
	return rate
}

// failureWeight is how many events a failure counts as, since it is news.
const failureWeight = 16

// reviewIfDue spaces reviews so that an event pays for a few nodes, whatever their number.
func (d *Dispatcher) reviewIfDue(events int) {
	if d.fleet.events += events; d.fleet.events >= max(len(d.seats)/4, failureWeight) {
		d.review()
	}
}

// review lets every node's record fade, and brings the fleet's figures up to date.
func (d *Dispatcher) review() {
	f := &d.fleet
	kept := math.Exp2(-(d.now - f.reviewed) / d.halfLife)
	*f = fleet{reviewed: d.now, tallies: f.tallies[:0], level: 1}
	levels := 0.0
	for _, n := range d.seats {
		if n == nil {
			continue
		}
		n.failures.Events *= kept
		n.failures.Exposure *= kept
		if n.failures.Events < 1e-9 { // or it would underflow together with the exposure
			n.failures.Events = 0
		}
		n.trail.Evaporate(1 - kept)
		n.refresh()
		if n.presence != gone {
			d.setHardware(n, n.hardware)
			levels += n.level
			f.tallies = append(f.tallies, n.tally())
		}
	}
	if len(f.tallies) > 0 {
		// Levels at the ends of the trail's range can overflow or vanish.
		f.level = min(max(levels/float64(len(f.tallies)), math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
	f.prior, _ = reliability.Prior(f.tallies) // sums of counts and of times are valid
}

// benefitOfDoubt is the time without a failure that every node is credited with, in
// units of HalfLife.
const benefitOfDoubt = 0.002
