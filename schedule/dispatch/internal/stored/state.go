// Package stored is the format in which a dispatcher is stored: a [State], and perhaps a log of what happened since.
//
// The names and types of the fields here are the format, in package gob's encoding. A field may be added if its zero
// value suits older files. Any other change needs a new version and a migration. The fields mean what the
// dispatcher's own of like names do. A node, a job or an attempt is referred to by its serial, and a time is in
// seconds since the clock's epoch.
package stored

import "time"

// A State is all of a dispatcher but its settings. What follows from the rest is left out.
type State struct {
	LogFollows bool

	Clock   Clock
	Epoch   Epoch
	Elapsed time.Duration // from the epoch to the latest time

	Counts       Counts
	Health       Fleet
	BestHardware Hardware
	KeptKinds    int
	Tickets      uint64

	Kinds     []Kind
	Nodes     []Node // by serial
	Pools     []Pool
	Tenants   []Tenant
	Jobs      []Job // by serial, with the jobs that have ended and still have attempts
	Workflows []Workflow
	Outcomes  []Outcome
	Receipts  []Receipt

	Turns    []string // the tenants that have waiting jobs
	Starving []Starving

	Stragglers []uint64
	NextLook   float64
}

// Clock is the dispatcher's own time.
type Clock struct {
	Started      bool
	Now, Resumed float64
}

// An Epoch is a Unix time.
type Epoch struct{ Seconds, Nanoseconds int64 }

// Counts holds the serial numbers and the counters.
type Counts struct {
	LastID                              uint64
	Joins, Submissions, Starts, Batches uint64
	Succeeded, Failed, Stopped, Lost    uint64
	Copies, Preempted, Promotions       uint64
	Ended                               [4]uint64
	Expiries, Quarantines, Pauses       uint64
	Waited                              float64
}

// Hardware is what a node offers, or how much a job cares for each part.
type Hardware struct{ CPU, Memory, Disk, Bandwidth float64 }

// A Tally counts failures.
type Tally struct{ Events, Exposure float64 }

// Fleet holds the figures against which a node is judged.
type Fleet struct {
	Prior               Tally
	MeanLevel, Reviewed float64
	Events              int
}

// A Kind is a type of work.
type Kind struct {
	Kind    KindPace
	Name    string
	Used    uint64
	Weights Hardware
}

// KindPace is what has been learnt about a kind.
type KindPace struct{ Pace, Samples float64 }

// A Node is present, or gone and still remembered.
type Node struct {
	State     NodeState
	Trail     Trail
	Estimates []KindEstimate
}

// NodeState holds a node's own fields.
type NodeState struct {
	Spec               NodeSpec
	Serial             uint64
	Joins              int
	Presence           int // 0 is open, 1 draining and 2 gone
	Heard              float64
	Health             Health
	Failed             []Workload
	Crashes            int
	Crowded, CrowdedAt float64
}

// A Workload is the jobs of one tenant and kind.
type Workload struct{ Tenant, Kind string }

// A NodeSpec is a node as it joined.
type NodeSpec struct {
	Name         string
	Slots, Cores int
	Pools        map[string]int
	Capacity     map[string]int64
	Hardware     Hardware
}

// Health is a node's history of failures.
type Health struct {
	Failures        Tally
	Open, Streak    int
	UsualStreak     float64
	Epoch, Pardoned uint64
	Backoff, Until  float64
}

// A Trail is a node's pheromone.
type Trail struct {
	Standing       float64
	Running, Ended int64
}

// A KindEstimate is a node's estimate for a kind, which is an index into [State.Kinds].
type KindEstimate struct {
	Kind     int
	Estimate Estimate
}

// An Estimate is a node's pace.
type Estimate struct {
	Pace, Samples, At float64
	Since             uint64
	Failures, Slow    int
	Usual             float64
}

// A Pool is the slots of one name.
type Pool struct {
	Name   string
	Cursor int
}

// A Tenant has jobs or settings.
type Tenant struct {
	State  TenantState
	Passes int
	Burst  Burst
}

// A Burst is a tenant's jobs from a serial on, which it submitted together.
type Burst struct {
	First         uint64
	Began, Window float64
	Linked        bool
}

// TenantState holds a tenant's settings and its place among equal shares.
type TenantState struct {
	Spec   TenantSpec
	Served uint64
}

// A TenantSpec is a tenant as it was set.
type TenantSpec struct {
	Name    string
	Weight  float64
	Cap     map[string]int64
	SlotCap map[string]int
}

// A Workflow is jobs that wait for each other.
type Workflow struct {
	Jobs          []uint64
	Size, Changes int
	Rank          float64
}

// Starving is a job that is next to be promoted, or has been.
type Starving struct {
	Job       uint64
	Due       float64
	Passes    int
	Outranked bool
	Promoted  uint64
}

// An Outcome is how a job ended. State is 2 for succeeded, 3 failed, 4 canceled and 5 skipped; 1 is active.
type Outcome struct {
	Name  string
	State int
	At    float64
}

// A Receipt is one that the user has yet to fetch.
type Receipt struct {
	Job     JobStatus
	Ended   bool
	Stop    []IssuedAttempt
	Skipped []JobStatus
}

// JobStatus is a job in a receipt.
type JobStatus struct {
	Name, Pool, Tenant         string
	State                      int
	Queued, Running, Succeeded int
}

// An IssuedAttempt is an attempt in a receipt.
type IssuedAttempt struct {
	ID                uint64
	Node, Job         string
	Task              int
	Payload           string
	Predicted, Waited time.Duration
	Speculative       bool
}
