package dispatch

import (
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
)

// A predictor knows how fast each node is at each kind of work. A node holds the estimates for the kinds that it has
// run.
type predictor struct {
	model predict.Model
	kinds map[string]*kind
	kept  int      // how many kinds the last sweep left
	best  Hardware // the thresholds of equation 4
}

type kind struct {
	predict.Kind
	name    string
	jobs    int
	used    uint64   // the serial of its latest job
	weights Hardware // of that job
}

// idleKinds is how many kinds without a job are sure to be remembered.
const idleKinds = 256

func newPredictor(c *config) *predictor {
	return &predictor{model: predict.Model{Smoothing: c.smoothing, HalfLife: c.halfLife}, kinds: map[string]*kind{}}
}

// useKind returns the kind of a new job.
func (p *predictor) useKind(name string, j *job, nodes []*node) *kind {
	k := p.kinds[name]
	if k == nil {
		if len(p.kinds) >= 2*max(p.kept, idleKinds) {
			p.forgetKinds(nodes)
		}
		k = &kind{Kind: predict.NewKind(), name: name}
		p.kinds[name] = k
	}
	k.jobs++
	k.used = j.serial
	k.weights = j.weights
	return k
}

// forgetKinds drops the idle kinds that the latest jobs have not used. The next
// sweep is put off until the kinds have doubled, which keeps its mean cost low.
func (p *predictor) forgetKinds(nodes []*node) {
	var idle []uint64
	for _, k := range p.kinds {
		if k.jobs == 0 {
			idle = append(idle, k.used)
		}
	}
	if extra := len(idle) - idleKinds; extra > 0 {
		slices.Sort(idle)
		old := func(k *kind) bool { return k.jobs == 0 && k.used < idle[extra] }
		maps.DeleteFunc(p.kinds, func(_ string, k *kind) bool { return old(k) })
		for _, n := range nodes {
			maps.DeleteFunc(n.estimates, func(k *kind, _ *predict.Estimate) bool { return old(k) })
		}
	}
	p.kept = len(p.kinds)
}

func undescribed(r Hardware) bool { return r.CPU+r.Memory+r.Disk+r.Bandwidth == 0 }

func (p *predictor) noteHardware(r Hardware) {
	p.best.CPU, p.best.Memory = max(p.best.CPU, r.CPU), max(p.best.Memory, r.Memory)
	p.best.Disk, p.best.Bandwidth = max(p.best.Disk, r.Disk), max(p.best.Bandwidth, r.Bandwidth)
}

// fitness is τ(0) of equation 4, kept above 0 so that no node is ruled out unseen.
func (p *predictor) fitness(n *node, weights Hardware) float64 {
	if undescribed(n.spec.Hardware) {
		return 1
	}
	if fitness := n.spec.Hardware.Pheromone(p.best, weights); fitness > 0.01 {
		return fitness
	}
	return 0.01
}

func (p *predictor) pace(k *kind, n *node, fitness, now float64) float64 {
	return p.model.Pace(&k.Kind, n.estimates[k], fitness, now)
}

// learn takes the run time of an attempt that has succeeded and been released.
func (p *predictor) learn(a *attempt, now float64) {
	n, j, k := a.node, a.task.job, a.task.job.kind
	alone := 0.0
	if elapsed := now - a.began; elapsed > 0 {
		uncrowded := elapsed / max((n.crowded-a.crowded)/elapsed, 1)
		// The transfer is only a prediction, so it may not explain the whole time away.
		alone = max(uncrowded-a.transfer, uncrowded/10)
	}
	observed, fitness := alone/a.task.work, p.fitness(n, j.weights)

	e := n.estimate(k)
	if e.Samples == 0 {
		e.Since = j.serial
	}
	if e.Since != j.serial { // or the node's pace would be measured against the job itself
		j.scale.Note(n.serial, observed, p.pace(k, n, fitness, now))
	}
	p.model.Learn(&k.Kind, e, observed/j.scale.Factor(n.serial), fitness, now)
}
