package dispatch

import "errors"

// A call that returns one of these errors has changed nothing. Bad settings, nodes
// and jobs give errors that match metasched.ErrInvalid.
var (
	// ErrDuplicate matches the error for a name that a present node or an active job has.
	ErrDuplicate = errors.New("dispatch: name in use")

	// ErrUnknownNode matches the error for a node that never joined, has left or has
	// expired. Such a node should stop whatever it runs, and join again.
	ErrUnknownNode = errors.New("dispatch: unknown node")

	// ErrUnknownJob matches the error for a job that was never submitted or has ended.
	ErrUnknownJob = errors.New("dispatch: unknown job")

	// ErrUnknownAttempt matches the error for a report on an ID that was never issued.
	ErrUnknownAttempt = errors.New("dispatch: unknown attempt")

	// ErrStaleAttempt matches the error for a duplicate or late report: the attempt
	// was already reported, or was taken back when its node left or expired.
	ErrStaleAttempt = errors.New("dispatch: stale attempt")
)
