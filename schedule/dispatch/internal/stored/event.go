package stored

import "time"

// A Record of the log holds all that one call changed, so that a call is replayed whole or not at all.
//
// It holds what was decided as well as what was asked. A log that is replayed under other settings, or by a later
// release, thus cannot give an attempt's ID to another task.
type Record struct {
	Clock   Clock
	Epoch   Epoch
	Elapsed time.Duration
	Events  []Event

	// These counters follow from no event.
	Preempted, Promotions, Pauses uint64
}

// An Event is one change. Its kind says which of the fields it sets.
type Event struct {
	Kind EventKind

	Node, Job string
	Task      int    // an index into JobSpec.Tasks
	Attempt   uint64 // a serial
	ID        uint64
	State     int

	Protected    bool
	ClaimedAfter uint64

	NodeSpec   *NodeSpec
	TenantSpec *TenantSpec
	JobSpec    *JobSpec
	Receipt    *Receipt
}

// An EventKind says what has happened.
type EventKind int

// The kinds of event, whose numbers never change, and their fields.
const (
	Joined    EventKind = 1 // NodeSpec
	Drained   EventKind = 2 // Node
	Undrained EventKind = 3 // Node
	Left      EventKind = 4 // Node
	Expired   EventKind = 5 // Node

	TenantSet EventKind = 6 // TenantSpec
	Submitted EventKind = 7 // JobSpec
	Ended     EventKind = 8 // Job, State

	Started  EventKind = 9  // Job, Task, Node, Protected, ClaimedAfter; the attempt gets the next serial
	Issued   EventKind = 10 // Attempt, ID
	Stopping EventKind = 11 // Attempt

	// The ends of an attempt, with Attempt.
	Succeeded EventKind = 12
	Failed    EventKind = 13
	Stopped   EventKind = 14 // reported with no verdict
	Lost      EventKind = 15 // taken back from its node
	Crashed   EventKind = 16 // lost with its node, which the task may have caused

	ReceiptKept   EventKind = 17 // Receipt
	ReceiptsTaken EventKind = 18
)

// A JobSpec is a job as it was submitted.
type JobSpec struct {
	Name, Kind, Pool, Tenant string
	Priority                 int
	After                    []string
	Gang                     bool
	Weights                  Hardware
	Demand                   map[string]int64
	Tasks                    []TaskSpec
}

// A TaskSpec is a task as it was submitted.
type TaskSpec struct {
	Duration time.Duration
	Bytes    int64
	Holders  []string
	Payload  string
}
