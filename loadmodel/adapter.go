package loadmodel

import "context"

// Source measures nodes.
type Source interface {
	// Sample returns a sample of each named node that it could measure. An
	// error describes the others, and does not void the samples returned with it.
	Sample(ctx context.Context, nodes []string) ([]Sample, error)
}

// Actuator knows the states of nodes and changes them.
type Actuator interface {
	// Nodes lists the nodes that the controller may count on or command, and
	// changes nothing. If sleeping nodes are listed longest asleep first, the
	// order of waking survives a restart of the controller.
	Nodes(ctx context.Context) ([]Node, error)

	// Apply starts the decision's action without waiting for it to finish; once
	// it has started, Nodes must show the node's new state. A Wake may name a
	// node that is draining or already waking.
	//
	// Apply is called with Hold too, so that it can move earlier actions on.
	Apply(ctx context.Context, d Decision) error
}

// A QueueSource is a [Source] that also knows what work is waiting. A [Loop] then wakes
// nodes for that work, and goes by [Settings.Headroom]. If work can be assigned to a node that is still
// waking, Sample should return a sample of that node too, unasked.
type QueueSource interface {
	Source

	// Waiting lists the jobs that wait for nothing but room, most urgent first.
	// After an error, nodes are woken for the jobs returned with it, and none sleeps.
	Waiting(ctx context.Context) ([]Job, error)
}

// A BatchActuator is an [Actuator] that can change several nodes at once. A [Loop] then
// acts on as many nodes a period as are needed, and never calls Apply.
type BatchActuator interface {
	Actuator

	// ApplyAll is Apply for all of a period's decisions: a single Hold, or one decision for
	// each of several nodes. A failure on one node must not keep it from trying the others.
	ApplyAll(ctx context.Context, decisions []Decision) error
}
