package loadmodel

import "time"

// never is the time of an event that has not happened. It is further back than any setting can reach.
var never = time.Time{}.AddDate(-1000, 0, 0)

// within reports whether an event was less than a span before now.
func within(span time.Duration, event, now time.Time) bool { return now.Sub(event) < span }

// A step is one period's observation, and the orders that the controller gives in it.
type step struct {
	*Controller
	now        time.Time
	waiting    []Job
	queueKnown bool
	byHeadroom bool // or else by the marks
	allowed    limits

	counts    nodeCounts
	poolOrder []*pool   // as poolTable.sorted returns them
	sleepers  []*member // see wakeOrder
	orders    []order
}

// limits say what a step may do.
type limits struct {
	orders   int
	noSleeps bool // since the queue could not be read
}

// An order is a decision about one member.
type order struct {
	member *member
	action Action
	reason Reason
	job    string
}

type nodeCounts struct {
	active, draining int
	waking           int // and expected in time
	sampled          int // active, with a fresh sample
	missing          int // active or draining, without one
}

func (c *nodeCounts) add(m *member) {
	switch {
	case m.state == Active:
		c.active++
	case m.state == Draining:
		c.draining++
	case m.state == Waking && !m.late:
		c.waking++
	}
	switch {
	case m.state.working() && !m.measured:
		c.missing++
	case m.state == Active:
		c.sampled++
	}
}

// observe takes in an observation that has been checked.
func (c *Controller) observe(o *Observation) *step {
	settings := &c.settings
	s := &step{
		Controller: c,
		now:        o.Time,
		waiting:    o.Waiting,
		queueKnown: o.QueueKnown,
		byHeadroom: o.QueueKnown && *settings.Headroom > 0,
	}
	if arrived := c.members.update(o.Nodes, s.now, settings); arrived {
		c.arrivedAt = s.now
	}
	for i := range o.Samples {
		sample := &o.Samples[i]
		if m := c.members.byName[sample.Node]; m != nil && s.isFresh(sample.Time) {
			m.recordSample(sample, *settings.CPUWeight)
		}
	}

	c.pools.reset()
	c.whole.totals = totals{}
	for i, m := range c.members.all {
		m.measured = m.state != Asleep && s.isFresh(m.sampledAt)
		m.joinPools(c.pools, &o.Nodes[i])
		c.whole.add(m, m.cpu, m.load)
		s.counts.add(m)
	}
	c.pools.dropEmpty()
	s.poolOrder = c.pools.sorted()
	for _, p := range s.poolOrder {
		p.measure(s.now, settings)
	}
	c.whole.updateFilter(settings.FilterScale)
	s.recordFailures()
	return s
}

func (s *step) isFresh(sampledAt time.Time) bool {
	return !sampledAt.Equal(never) && s.now.Sub(sampledAt).Abs() <= s.settings.MaxSampleAge
}

func (s *step) within(span time.Duration, event time.Time) bool { return within(span, event, s.now) }

// full reports whether the step may give no further order.
func (s *step) full() bool { return len(s.orders) >= s.allowed.orders }

// mayOrder reports whether a member has no order yet, and none has failed on it lately.
func (s *step) mayOrder(m *member) bool {
	return !m.ordered && !s.within(s.settings.RetryAfter, m.failedAt)
}

func (s *step) give(o order) {
	o.member.ordered = true
	s.orders = append(s.orders, o)
}
