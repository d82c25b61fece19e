package loadmodel

import (
	"math/rand/v2"
	"time"
)

// Controller decides, a period at a time, whether one node should sleep or
// wake. It reads no clock and does no I/O: the same settings and the same calls
// give the same decisions. It is not safe for concurrent use.
//
// Make one with [NewController]; the zero value is not usable.
type Controller struct {
	settings  Settings
	protected map[string]bool
	random    *rand.Rand
	roster    roster

	filter      Filter
	filterNodes int // how many active nodes shared the filter's load

	lastStep     time.Time
	last         Decision // its outcome shows in the next step's states
	lastSlept    string
	noSleepUntil time.Time
}

// NewController returns a controller that knows no nodes yet.
func NewController(settings Settings) (*Controller, error) {
	settings = settings.withDefaults()
	if err := settings.check(); err != nil {
		return nil, err
	}
	protected := make(map[string]bool, len(settings.Protected))
	for _, name := range settings.Protected {
		protected[name] = true
	}
	return &Controller{
		settings:  settings,
		protected: protected,
		random:    rand.New(rand.NewPCG(settings.Seed, 0)),
		roster:    roster{byName: map[string]*member{}},
		filter:    Filter{Scale: settings.FilterScale},
	}, nil
}

// Settings returns a copy of the settings in force, with defaults filled in.
func (c *Controller) Settings() Settings { return c.settings.withDefaults() }

// Step makes one period's decision. Carry it out before the next step.
//
// nodes is the whole cluster, and the only source of states: a node that is not
// listed has left, and an action that has not changed its node's state by the
// next step has failed. Nodes first seen asleep in the same step are woken in
// the order listed.
//
// samples should cover the active and draining nodes. A node without a fresh
// sample in this call is unknown, not idle: nothing sleeps, and wakes go by the
// other nodes. Samples of unlisted nodes are skipped.
//
// now must not go backwards. An error matches [ErrInvalid] and leaves the
// controller unchanged. Step keeps neither slice.
func (c *Controller) Step(now time.Time, nodes []Node, samples []Sample) (Decision, error) {
	if c.random == nil {
		return Decision{}, invalid("the Controller was not made by NewController")
	}
	if now.Before(c.lastStep) {
		return Decision{}, invalid("now is %v, want no earlier than the last step, at %v", now, c.lastStep)
	}
	if err := checkSamples(samples); err != nil {
		return Decision{}, err
	}
	if err := c.roster.enroll(nodes, c.protected); err != nil {
		return Decision{}, err
	}
	c.lastStep = now
	if c.roster.observe(now, nodes) {
		c.coolDown(now, *c.settings.WakeCooldown)
	}
	c.noteFailures(now)
	c.roster.record(now, samples, c.settings.MaxSampleAge, *c.settings.CPUWeight)

	cluster := c.roster.count()
	d := c.measure(cluster)
	var target *member
	d.Action, target, d.Reason = c.decide(now, cluster, d.Load, d.Filtered)
	if target != nil {
		d.Node = target.name
		c.noteAction(now, d.Reason, target)
	}
	c.last = d
	return d, nil
}

// measure returns a decision with only the loads filled in.
func (c *Controller) measure(cluster census) Decision {
	if cluster.sampled == 0 {
		c.filter.primed = false
		return Decision{}
	}
	// The same work on fewer nodes is a higher load. That jump is no noise, and a
	// filter that lagged behind it would sleep node after node.
	c.filter.output = min(1, c.filter.output*float64(c.filterNodes)/float64(cluster.active))
	c.filterNodes = cluster.active
	load := cluster.activeLoad / float64(cluster.sampled)
	return Decision{Sampled: cluster.sampled, Load: load, Filtered: c.filter.update(load)}
}

// decide puts capacity first, repairs second and saving last.
func (c *Controller) decide(now time.Time, cluster census, raw, filtered float64) (Action, *member, Reason) {
	objection := c.objectionToSleep(now, cluster, max(raw, filtered))
	if objection == SamplesMissing || objection == LoadInBand || objection == WouldOverload {
		c.coolDown(now, *c.settings.Patience)
	}

	// Waking nodes count as if they were here, or one surge would wake a node in
	// every period until the first arrived.
	load, expected := min(raw, filtered), cluster.active+cluster.waking
	high := load >= c.settings.High
	var need Reason
	switch {
	case expected < c.settings.MinAwake:
		need = BelowMinimum
	case high && load*float64(cluster.active) >= c.settings.High*float64(expected):
		need = LoadHigh
	}
	if need != 0 {
		if m := c.nextToWake(now); m != nil {
			return Wake, m, need
		}
	}
	if m, reason := c.nextToRepair(now); m != nil {
		return Wake, m, reason
	}
	switch {
	case need != 0:
		return Hold, nil, NoneToWake
	case high:
		return Hold, nil, InTransition
	case objection != 0:
		return Hold, nil, objection
	}
	if m := c.nextToSleep(now); m != nil {
		return Sleep, m, LoadLow
	}
	return Hold, nil, NoneToSleep
}

// objectionToSleep returns 0 if there is none.
func (c *Controller) objectionToSleep(now time.Time, cluster census, load float64) Reason {
	s := &c.settings
	switch {
	case cluster.missing > 0:
		return SamplesMissing
	case load > s.Low:
		return LoadInBand
	case cluster.active <= s.MinAwake:
		return AtMinimum
	case c.wouldOverload(cluster, load):
		return WouldOverload
	case cluster.waking > 0 || cluster.draining >= s.MaxDraining:
		return InTransition
	case now.Before(c.noSleepUntil):
		return CoolingDown
	}
	return 0
}

// wouldOverload is the check that the published controller lacks. A sleep must
// leave the rest short of the high mark by half the gap between the marks, or
// noise would undo it. The load is a blend, so each resource must also fit.
func (c *Controller) wouldOverload(cluster census, load float64) bool {
	rest := float64(cluster.active - 1)
	after := (load*float64(cluster.active) + cluster.drainingLoad) / rest
	return after >= (c.settings.Low+c.settings.High)/2 || max(cluster.cpu, cluster.memory) > rest
}

// noteAction starts no cooldown for a wake: that begins when the node arrives,
// so that a node that never does cannot stop all saving.
func (c *Controller) noteAction(now time.Time, reason Reason, m *member) {
	switch reason {
	case LoadLow:
		c.lastSlept = m.name
		c.coolDown(now, *c.settings.SleepCooldown)
	case WakeStuck:
		m.since = now
	case DrainStuck:
		m.failedSleeps++
	}
}

func (c *Controller) coolDown(now time.Time, d time.Duration) {
	if until := now.Add(d); until.After(c.noSleepUntil) {
		c.noSleepUntil = until
	}
}
