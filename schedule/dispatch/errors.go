package dispatch

import "errors"

// A call that returns one of these errors has changed nothing, but see [Dispatcher.Succeed]. Bad settings, nodes,
// jobs and stored states give errors that match metasched.ErrInvalid.
var (
	// ErrDuplicate matches the error for a name that a present node or an active job has.
	ErrDuplicate = errors.New("dispatch: name in use")

	// ErrUnknownNode matches the error for a node that never joined, has left or has
	// expired. Such a node should stop whatever it runs, and join again.
	ErrUnknownNode = errors.New("dispatch: unknown node")

	// ErrUnknownJob matches the error for a job that was never submitted or has ended. [Dispatcher.Status] and
	// [Job.After] still know one that has ended lately.
	ErrUnknownJob = errors.New("dispatch: unknown job")

	// ErrParentFailed matches the error for a job that would wait for one that has ended without success.
	ErrParentFailed = errors.New("dispatch: parent job did not succeed")

	// ErrUnknownAttempt matches the error for a report on an ID that was never issued.
	ErrUnknownAttempt = errors.New("dispatch: unknown attempt")

	// ErrStaleAttempt matches the error for a duplicate or late report: the attempt was already reported, was taken
	// back when its node left or expired, is an earlier master's, or lost to a speculative copy.
	ErrStaleAttempt = errors.New("dispatch: stale attempt")
)

// ErrLog matches the error for a file of [Open] that is in use, is closed or cannot be written. A call whose write
// fails may or may not have taken effect, and every later change is refused. Close the dispatcher and open it again.
var ErrLog = errors.New("dispatch: log file")
