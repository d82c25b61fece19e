package loadmodel

import (
	"maps"
	"strconv"
	"time"
)

// member is what the controller remembers of a node between steps.
type member struct {
	name   string
	listed uint64 // the last roll call that named it

	sampledIn          uint64    // the last roll call that came with a fresh sample
	sampledAt          time.Time // zero if it has no sample
	usage              Usage
	load, previousLoad float64

	state  State
	since  time.Time // when the state was first seen, or a stuck wake last repeated
	ticket uint64    // its turn among the nodes in the same state; lowest came first

	protected    bool
	late         bool      // its present wake has timed out at least once
	failedSleeps int       // since it last fell asleep
	restUntil    time.Time // no action on it before then
}

func (m *member) resting(now time.Time) bool { return now.Before(m.restUntil) }

// roster follows the cluster's membership and the order of its changes.
type roster struct {
	members  []*member // in the order last listed
	spare    []*member // scratch space, so that a step allocates nothing
	byName   map[string]*member
	rollCall uint64
	tickets  uint64
}

// find returns the named member, or nil. Lists mostly keep their order from step
// to step, and trying the likely place first saves a miss of the cache in the map.
func (r *roster) find(name string, likely int) *member {
	if likely < len(r.members) && r.members[likely].name == name {
		return r.members[likely]
	}
	return r.byName[name]
}

// enroll makes nodes the membership, without yet taking their states. An error
// leaves the membership as it was.
func (r *roster) enroll(nodes []Node, protected map[string]bool) error {
	r.rollCall++
	members := r.spare[:0]
	var joined map[string]*member
	for i, node := range nodes {
		m := r.find(node.Name, i)
		if m == nil {
			m = joined[node.Name]
		}
		switch {
		case node.Name == "":
			return invalid("node %d has no Name", i)
		case !node.State.valid():
			return invalid("State of node %q is %v, want %s", node.Name, node.State, validStates)
		case m == nil:
			if joined == nil {
				joined = map[string]*member{}
			}
			m = &member{name: node.Name, protected: protected[node.Name]}
			joined[node.Name] = m
		case m.listed == r.rollCall:
			return invalid("node %q is listed twice", node.Name)
		}
		m.listed = r.rollCall
		members = append(members, m)
	}
	for _, m := range r.members {
		if m.listed != r.rollCall {
			delete(r.byName, m.name)
		}
	}
	maps.Copy(r.byName, joined)
	r.members, r.spare = members, r.members
	return nil
}

// observe takes the states of the nodes just enrolled, and reports whether any
// has become active.
func (r *roster) observe(now time.Time, nodes []Node) (arrived bool) {
	for i, m := range r.members {
		state := nodes[i].State
		if state == m.state {
			continue
		}
		if state == Asleep {
			m.failedSleeps = 0
		}
		if state != Draining {
			m.sampledAt = time.Time{} // an earlier sample says nothing of it now
		}
		arrived = arrived || state == Active
		m.state, m.since, m.late = state, now, false
		r.sendToBack(m)
	}
	return arrived
}

func (r *roster) sendToBack(m *member) {
	r.tickets++
	m.ticket = r.tickets
}

// longest returns, of the members that match and are not resting, the one that
// has been in its state longest, or nil.
func (r *roster) longest(now time.Time, match func(*member) bool) *member {
	var first *member
	for _, m := range r.members {
		if match(m) && !m.resting(now) && (first == nil || m.ticket < first.ticket) {
			first = m
		}
	}
	return first
}

func checkSamples(samples []Sample) error {
	for i := range samples {
		s := &samples[i]
		if err := s.Usage.check(func() string { return "node " + strconv.Quote(s.Node) }); err != nil {
			return err
		}
		if s.Time.IsZero() {
			return invalid("the sample of node %q has no Time", s.Node)
		}
	}
	return nil
}

// record keeps each member's newest fresh sample, and the load before it.
func (r *roster) record(now time.Time, samples []Sample, maxAge time.Duration, cpuWeight float64) {
	oldest, newest := now.Add(-maxAge), now.Add(maxAge)
	for i, m := range r.owners(samples) {
		s := &samples[i]
		if m == nil || s.Time.Before(oldest) || s.Time.After(newest) || s.Time.Before(m.sampledAt) {
			continue
		}
		load := s.Usage.load(cpuWeight)
		switch {
		case m.sampledAt.IsZero():
			m.previousLoad = load
		case s.Time.After(m.sampledAt):
			m.previousLoad = m.load
		}
		m.sampledAt, m.usage, m.load, m.sampledIn = s.Time, s.Usage, load, r.rollCall
	}
}

// owners returns each sample's member, or nil, in a slice that is valid until the
// next step.
func (r *roster) owners(samples []Sample) []*member {
	r.spare = r.spare[:0]
	next := 0 // where the sample's member is, if the samples follow the roster
	for i := range samples {
		for next < len(r.members) && !r.members[next].state.working() {
			next++
		}
		m := r.find(samples[i].Node, next)
		if next < len(r.members) && m == r.members[next] {
			next++
		}
		r.spare = append(r.spare, m)
	}
	return r.spare
}

// census sums up the cluster at one step.
type census struct {
	active, draining int
	waking           int // and expected in time
	sampled          int // active, with a fresh sample
	missing          int // active or draining, without one

	activeLoad, drainingLoad float64 // sums of node loads
	cpu, memory              float64 // sums over the active and draining nodes
}

func (r *roster) count() census {
	var c census
	for _, m := range r.members {
		switch m.state {
		case Active:
			c.active++
		case Draining:
			c.draining++
		case Waking:
			if !m.late {
				c.waking++
			}
			continue
		default:
			continue
		}
		if m.sampledIn != r.rollCall {
			c.missing++
			continue
		}
		c.cpu += m.usage.CPU
		c.memory += m.usage.Memory
		if m.state == Active {
			c.sampled++
			c.activeLoad += m.load
		} else {
			c.drainingLoad += m.load
		}
	}
	return c
}
