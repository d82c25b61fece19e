package loadmodel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"
)

// Controller decides, a period at a time, which nodes should sleep or wake. It
// reads no clock and does no I/O: the same settings and the same calls give the
// same decisions. It is not safe for concurrent use.
//
// Make one with [NewController]; the zero value is not usable.
//
// # Without a queue
//
// At a load of High it wakes as many nodes as bring the load below that, and so it does when processors or memory alone
// are 95% full. Full nodes hide how much more is wanted, so it wakes a quarter more first, and four times as many if
// those fill too. At Low it puts nodes to sleep. The published controller stops there, and flaps, since each sleep
// raises the others' load. Here the remaining nodes must hold the work below the midpoint of the marks, and recent
// peaks below High.
//
// # With a queue
//
// It learns over some eight hours how much the work rises within WakeTimeout: the root mean square, but at most the
// last hour's highest rise. It keeps Headroom times that spare. An empty node sleeps if twice as much remains and
// recent peaks still fit, and a node with work must also pass the marks. Each waiting job is tried on the free room,
// first fit, and wakes nodes that can hold it if it finds none. While a job has no room, no node that could hold it
// sleeps. A step gives up on the queue after 50 million looks at a node.
//
// # The choice of nodes
//
// Empty nodes sleep first, and nodes with busy GPUs last. Among equals, the nodes that draw most for their capacity
// sleep first and wake last. A draining node is recalled before a sleeping one is woken. A node whose drain timed out
// is the last choice for a sleep, and one that failed to boot is the last for a wake. A node without a fresh sample
// stays awake, and counts as full when a sleep is judged.
//
// A new controller takes the states from the nodes. Its time-outs, cooldowns, peaks and rises start afresh.
type Controller struct {
	settings  Settings
	protected map[string]bool
	random    *rand.Rand

	members *memberTable
	pools   poolTable
	whole   *pool // the load of all nodes, which decisions report

	lastStep   time.Time
	lastOrders []order // their outcome shows in the next step's states
	lastSlept  string

	sleptAt    time.Time // when a sleep was last ordered
	arrivedAt  time.Time // when a node last became active
	spareSince time.Time // since when the load has left a node to spare; never if it does not
}

// Observation is the cluster at one moment.
type Observation struct {
	_ [0]func()

	// Time must not go backwards from one step to the next.
	Time time.Time
	// Nodes is the whole cluster, and the only source of states: a node that is not listed has
	// left, and an action that has not changed its node's state by the next step has failed.
	// Equal nodes that are first seen asleep in the same step are woken in the order listed. With QueueKnown, list
	// the nodes in the order in which the scheduler fills them: the first then wake first, and sleep last.
	Nodes []Node
	// Samples should cover the active and draining nodes. A sample serves until it is older
	// than MaxSampleAge. A node without one is unknown, not idle: it stays awake and counts as
	// full when a sleep is judged, and wakes go by the other nodes. Samples of unlisted nodes are skipped.
	//
	// With QueueKnown, a waking node may have a sample too, of the work that has been assigned to it.
	Samples []Sample

	// Waiting holds the jobs that wait for room, most urgent first.
	Waiting []Job
	// QueueKnown says that all work which waits is in Waiting. [Settings.Headroom] then takes the place of
	// the marks. With false, work may wait unseen, so each partition keeps a node awake with each of its resources.
	QueueKnown bool
}

// NewController returns a controller that knows no nodes yet.
func NewController(settings Settings) (*Controller, error) {
	settings = settings.withDefaults()
	if err := settings.check(); err != nil {
		return nil, err
	}
	protected := map[string]bool{}
	for _, name := range settings.Protected {
		protected[name] = true
	}
	return &Controller{
		settings:   settings,
		protected:  protected,
		random:     rand.New(rand.NewPCG(settings.Seed, 0)),
		members:    new(memberTable),
		pools:      poolTable{},
		whole:      newPool(poolKey{}),
		sleptAt:    never,
		arrivedAt:  never,
		spareSince: never,
	}, nil
}

// Settings returns a copy of the settings in force, with defaults filled in.
func (c *Controller) Settings() Settings { return c.settings.withDefaults() }

// Decide makes one period's decisions: a single Hold, or one decision for each node to
// act on, wakes first. Carry them out before the next step.
//
// An error matches [ErrInvalid] and leaves the controller unchanged. Decide keeps no
// part of the observation.
func (c *Controller) Decide(o Observation) ([]Decision, error) {
	return c.decide(o, limits{orders: math.MaxInt})
}

// Step is [Controller.Decide] for a caller that acts on one node a period, as in the
// paper, and knows of no waiting jobs. [Observation] describes its arguments.
func (c *Controller) Step(now time.Time, nodes []Node, samples []Sample) (Decision, error) {
	decisions, err := c.decide(Observation{Time: now, Nodes: nodes, Samples: samples}, limits{orders: 1})
	if err != nil {
		return Decision{}, err
	}
	return decisions[0], nil
}

func (c *Controller) decide(o Observation, allowed limits) ([]Decision, error) {
	if err := c.check(&o); err != nil {
		return nil, err
	}
	s := c.observe(&o)
	s.allowed = allowed

	// Capacity comes first, repairs second and saving last.
	unmet := s.orderWakes()
	s.orderRepairs()
	holdReason := s.orderSleeps()
	c.lastStep = o.Time
	c.lastOrders = s.orders

	d := Decision{Sampled: s.counts.sampled, Load: c.whole.raw, Filtered: c.whole.filtered}
	if len(s.orders) == 0 {
		d.Reason = cmp.Or(unmet.reason, holdReason)
		d.Job = unmet.job
		return []Decision{d}, nil
	}
	decisions := make([]Decision, len(s.orders))
	for i, order := range s.orders {
		d.Action = order.action
		d.Node = order.member.name
		d.Reason = order.reason
		d.Job = order.job
		decisions[i] = d
	}
	return decisions, nil
}

func (c *Controller) check(o *Observation) error {
	switch {
	case c.random == nil:
		return invalid("the Controller was not made by NewController")
	case o.Time.Before(c.lastStep):
		return invalid("now is %v, want no earlier than the last step, at %v", o.Time, c.lastStep)
	}
	if err := checkJobs(o.Waiting); err != nil {
		return err
	}
	listed := make(map[string]*Node, len(o.Nodes))
	for i := range o.Nodes {
		node := &o.Nodes[i]
		if err := node.check(i); err != nil {
			return err
		}
		if listed[node.Name] != nil {
			return invalid("node %q is listed twice", node.Name)
		}
		listed[node.Name] = node
	}
	for i := range o.Samples {
		sample := &o.Samples[i]
		if err := sample.check(listed[sample.Node]); err != nil {
			return err
		}
	}
	return nil
}
