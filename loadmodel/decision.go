package loadmodel

import "fmt"

// Action is what a [Decision] asks for.
type Action int

// The actions.
const (
	Hold  Action = iota // change nothing
	Sleep               // drain an active node, then put it to sleep
	Wake                // make a node active, whatever its state
)

// String returns the action's name in lower case.
func (a Action) String() string {
	if a < Hold || a > Wake {
		return fmt.Sprintf("Action(%d)", int(a))
	}
	return [...]string{Hold: "hold", Sleep: "sleep", Wake: "wake"}[a]
}

// Reason is why a [Decision] was made. Later versions may add reasons. The zero
// value means that nothing was decided.
type Reason int

// The reasons, each with the action it comes with.
const (
	LoadLow         Reason = iota + 1 // Sleep: the other nodes are enough
	LoadHigh                          // Wake: the load is at or above the high mark
	BelowMinimum                      // Wake: fewer than MinAwake nodes are awake, or none of a partition or a resource
	NodeProtected                     // Wake: a protected node is asleep or draining
	DrainStuck                        // Wake: a drain outlasted DrainTimeout and is rolled back
	WakeStuck                         // Wake: a wake outlasted WakeTimeout and is tried again
	LoadInBand                        // Hold: the load is between the marks
	SamplesMissing                    // Hold: a node has no fresh sample, or the queue could not be read
	AtMinimum                         // Hold: only MinAwake nodes are active
	InTransition                      // Hold: nodes are still draining or waking
	CoolingDown                       // Hold: the last change, or the last higher load, is too recent
	WouldOverload                     // Hold: the other nodes could not take a sleeper's work
	NoneToSleep                       // Hold: every active node is protected, kept awake, needed, or has just failed
	NoneToWake                        // Hold: more nodes are needed, but none can be woken
	JobWaiting                        // Wake: a waiting job needs the node
	JobBlocked                        // Hold: a waiting job needs nodes that are busy, so no wake would start it
	JobUnfit                          // Hold: a waiting job would not fit even if every node were awake and empty
	BriefBurst                        // Hold: the load is above the high mark, but such bursts have passed by themselves
	KeepingHeadroom                   // Wake or Hold: capacity is kept spare for the work that may come
)

// String describes the reason for people. The wording may change.
func (r Reason) String() string {
	if r < 0 || r > KeepingHeadroom {
		return fmt.Sprintf("Reason(%d)", int(r))
	}
	return [...]string{
		0:               "nothing was decided",
		LoadLow:         "load is low",
		LoadHigh:        "load is high",
		BelowMinimum:    "too few nodes are awake",
		NodeProtected:   "the node is protected",
		DrainStuck:      "the drain is stuck",
		WakeStuck:       "the wake is stuck",
		LoadInBand:      "load is between the marks",
		SamplesMissing:  "samples are missing or stale",
		AtMinimum:       "the fewest nodes allowed are awake",
		InTransition:    "nodes are draining or waking",
		CoolingDown:     "cooling down",
		WouldOverload:   "a sleep would overload the rest",
		NoneToSleep:     "no node may sleep",
		NoneToWake:      "no node can be woken",
		JobWaiting:      "a job is waiting",
		JobBlocked:      "a job is waiting for busy nodes",
		JobUnfit:        "no node could hold a waiting job",
		BriefBurst:      "load is high, but may be a brief burst",
		KeepingHeadroom: "capacity is kept spare for new work",
	}[r]
}

// Decision is what to do with one node, or why nothing is done.
type Decision struct {
	_ [0]func()

	// Action is what to do. The zero value is Hold.
	Action Action
	// Node is the node to act on, or "" with Hold.
	Node string
	// Reason is why.
	Reason Reason
	// Job names the waiting job that the reason is about, if there is one.
	Job string

	// Sampled counts the active nodes that had a fresh sample. When it is 0 the
	// load is unknown, and the two fields below are 0.
	Sampled int
	// Load is the [ClusterLoad] of those nodes, each weighted by its CPU capacity.
	Load float64
	// Filtered is Load after the [Filter].
	Filtered float64
}

// String reads like "sleep node7: load is low". The wording may change.
func (d Decision) String() string {
	text := d.Action.String()
	if d.Node != "" {
		text += " " + d.Node
	}
	text += ": " + d.Reason.String()
	if d.Job != "" {
		text += " (" + d.Job + ")"
	}
	return text
}
