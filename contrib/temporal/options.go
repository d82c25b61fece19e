package temporal

import (
	"cmp"
	"time"

	"github.com/metasched/metasched"
)

const (
	maxAttempts = 1000

	// forever stands for no limit, since Temporal wants one for each activity.
	forever = 10 * 365 * 24 * time.Hour
)

// Options holds the settings of an [Evaluator]. The zero value suits evaluations of any length.
type Options struct {
	_ [0]func()

	// Attempts is how often a cost is tried before its error, panic or time-out is returned, at most
	// 1,000. An evaluation whose worker was lost gets up to 5 more. 0 means 3.
	Attempts int

	// Timeout limits each attempt, without its time in the queue. 0 means no limit.
	Timeout time.Duration

	// HeartbeatTimeout is how long a worker may be silent before its evaluations go to another,
	// at least 1 s. Each evaluation sends two heartbeats in that time, learns of a cancellation from
	// the next, and outlasts an outage of the server of nearly half of it. 0 means 2 min.
	HeartbeatTimeout time.Duration

	// WorkerTimeout is how long an evaluation waits while no worker answers, or the server does
	// not, before it fails with [metasched.ErrUnavailable]; at least 1 s. Busy workers do answer.
	// Below about 30 s, one killed worker can pass for an outage. 0 means 2 min, which leaves
	// workers the time to reconnect after any outage that their evaluations outlast.
	WorkerTimeout time.Duration
}

// resolve checks o and fills in the defaults.
func (o Options) resolve() (Options, error) {
	o.Attempts = cmp.Or(o.Attempts, 3)
	o.Timeout = min(cmp.Or(o.Timeout, forever), forever)
	o.HeartbeatTimeout = min(cmp.Or(o.HeartbeatTimeout, 2*time.Minute), forever)
	o.WorkerTimeout = cmp.Or(o.WorkerTimeout, 2*time.Minute)
	switch {
	case o.Attempts < 0 || o.Attempts > maxAttempts:
		return o, metasched.Invalidf("temporal: Options.Attempts is %d, want 0 to %d", o.Attempts, maxAttempts)
	case o.Timeout < 0:
		return o, metasched.Invalidf("temporal: Options.Timeout is %v, want at least 0", o.Timeout)
	case o.HeartbeatTimeout < time.Second:
		return o, metasched.Invalidf("temporal: Options.HeartbeatTimeout is %v, want 0 or at least 1s", o.HeartbeatTimeout)
	case o.WorkerTimeout < time.Second:
		return o, metasched.Invalidf("temporal: Options.WorkerTimeout is %v, want 0 or at least 1s", o.WorkerTimeout)
	}
	return o, nil
}
