package stored

// A Job is active, or has ended and still has attempts. In its lists, a task is an index into Tasks.
type Job struct {
	State              JobState
	Kind, Pool, Tenant string
	Demand             map[string]int64
	Queued             int
	Tasks              []Task
	Children           []uint64

	Retries  []int
	Delayed  []int
	Failures []Link[Failure]
	Attempts []Link[Attempt]
	Bookings []Link[Booking]

	Claim        Schedule    // of the reservations
	Reservations []Link[int] // for so many tasks
	Claims       []Link[int] // likewise
}

// JobState holds a job's own fields.
type JobState struct {
	Name          string
	Serial        uint64
	Priority      int
	Weights       Hardware
	Gang, Guessed bool

	State                       int
	Parents, Running, Succeeded int
	Backlog                     float64
	Scale                       Scale
	ReadyAt                     float64

	Rank, Tie          float64
	Ticket, WaitTicket uint64
	Since              float64
	Overdue            bool

	Spoilt      map[uint64]int // the failed runs of a gang, by node
	FirstFailed uint64
	FailsWidely bool
	Probation   Probation

	Refused   bool
	RefusedAt float64
}

// A Probation counts the crashes of nodes under a job.
type Probation struct {
	Crashes                    int
	LastNode                   uint64
	LastJoins, Probes, Counted int
	Until                      float64
}

// A Scale is how hard a job has turned out to be.
type Scale struct{ Recent []Residual }

// A Residual is one run time against its prediction.
type Residual struct {
	Node uint64
	Log  float64
}

// A Task is a piece of a job.
type Task struct {
	Index                        int
	Work, Bytes                  float64
	Holders                      []string
	Payload                      string
	Booked, Started              bool
	Excused, Losses, Preemptions int
	FirstSetback                 float64
	LostOn                       []uint64
	ReadyAt                      float64

	FailedAt, LostAt float64 // only in version 1
}

// A Link is something about a task and a node.
type Link[T Failure | Attempt | Booking | int] struct {
	Task  int
	Node  uint64
	State T
}

// A Failure is one whose blame is not settled.
type Failure struct {
	Epoch              uint64
	InStreak, SetAside bool
}

// An Attempt holds room on a node.
type Attempt struct {
	ID, Serial          uint64
	Copy                bool
	Stopped, Superseded bool
	Protected           bool
	ClaimedAfter        uint64

	Began, Predicted, Transfer, Crowded, Waited float64
}

// A Booking is a plan's choice of a node for a task.
type Booking struct {
	Joins       int
	Start, Time float64
	Declined    bool
}

// A Schedule says when a job's reserved room is due, and after how many pulls it is chosen anew.
type Schedule struct {
	Due   float64
	Pulls int
}
