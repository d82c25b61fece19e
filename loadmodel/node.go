package loadmodel

import (
	"fmt"
	"strconv"
	"time"
)

// State is where a node is in the cycle active, draining, asleep, waking.
// The zero value is no state, so that a forgotten field is an error.
type State int

// The states of a node.
const (
	Active   State = iota + 1 // takes work
	Draining                  // finishes its work and takes no more
	Asleep                    // does nothing until it is woken
	Waking                    // has been woken but takes no work yet
)

const validStates = "Active, Draining, Asleep or Waking"

func (s State) valid() bool { return s >= Active && s <= Waking }

// working is true of the states in which a node carries load.
func (s State) working() bool { return s == Active || s == Draining }

// String returns the state's name in lower case.
func (s State) String() string {
	if !s.valid() {
		return fmt.Sprintf("State(%d)", int(s))
	}
	return [...]string{Active: "active", Draining: "draining", Asleep: "asleep", Waking: "waking"}[s]
}

// Node is a member of the cluster, as an [Actuator] sees it.
type Node struct {
	_ [0]func()

	// Name identifies the node. It is required, and unique in the cluster.
	Name string
	// State is required.
	State State

	// KeepAwake rules out a sleep in this step, as for a node whose work a drain would
	// have to wait for. The node counts like any other.
	KeepAwake bool

	// Partitions names the sets of nodes that this one shares work with, such as Slurm's partitions or
	// YARN's node labels. Each has a load of its own. Nodes that name none form a partition together.
	Partitions []string

	// Capacity is what the node offers when it is active. A CPU or Memory of 0 means 1,
	// so that nodes which state nothing are equal.
	Capacity Resources
	// Power is what the node draws. Those that draw most for their capacity sleep first
	// and wake last. Nil counts as drawing least.
	Power *PowerModel
}

// check takes the node's place in its list.
func (n *Node) check(i int) error {
	switch {
	case n.Name == "":
		return invalid("node %d has no Name", i)
	case !n.State.valid():
		return invalid("State of node %q is %v, want %s", n.Name, n.State, validStates)
	case !n.Capacity.valid():
		return n.Capacity.fault("Capacity of node " + strconv.Quote(n.Name))
	case n.Power != nil && !n.Power.filled().valid():
		return n.Power.filled().check(" in the Power of node " + strconv.Quote(n.Name))
	}
	return nil
}

// Sample is one measurement of one node.
type Sample struct {
	_ [0]func()

	// Node is the name of the node measured.
	Node string
	// Time is when it was measured, by the controller's clock. It is required.
	Time time.Time
	// Usage is the measurement. The zero value is an idle node: leave out the
	// sample of a node that could not be measured.
	Usage Usage
}

// check takes the node that was measured, or nil to take the sample's further resources on trust.
func (s *Sample) check(node *Node) error {
	switch {
	case !s.Usage.valid():
		return s.Usage.check("node " + strconv.Quote(s.Node))
	case s.Time.IsZero():
		return invalid("the sample of node %q has no Time", s.Node)
	}
	for name, use := range s.Usage.Other {
		if !isFraction(use) {
			return checkFraction(fmt.Sprintf("%q of node %q", name, s.Node), use)
		}
		if use > 0 && node != nil && node.Capacity.Other[name] == 0 {
			return invalid("node %q uses %q, which is not in its Capacity", s.Node, name)
		}
	}
	return nil
}
