package dispatch

import (
	"fmt"
	"time"
)

// Succeed reports that an attempt has finished its task. The time since the pull is taken as its run time.
//
// Of an attempt and its speculative copy, only the first is accepted. The other gives
// [ErrStaleAttempt], and frees its slot all the same.
func (d *Dispatcher) Succeed(now time.Time, id AttemptID) (Receipt, error) {
	return d.report(now, id, func(a *attempt) (Receipt, error) {
		if a.superseded {
			d.reports.dismiss(a)
			return Receipt{}, fmt.Errorf("%w %d: its twin has finished the task", ErrStaleAttempt, id)
		}
		return d.reports.succeed(a), nil
	})
}

// Fail reports that an attempt has failed. The task is tried again after [Settings.RetryDelay], and fails its job at
// [Settings.MaxFailures]. An attempt that you were told to stop counts against neither its task nor its node.
func (d *Dispatcher) Fail(now time.Time, id AttemptID) (Receipt, error) {
	return d.report(now, id, func(a *attempt) (Receipt, error) { return d.reports.fail(a), nil })
}

// FailPermanently reports a failure that no retry can mend, such as bad input. The job fails at once, and the node is
// not blamed. For an attempt that you were told to stop, it does the same as [Dispatcher.Fail].
func (d *Dispatcher) FailPermanently(now time.Time, id AttemptID) (Receipt, error) {
	return d.report(now, id, func(a *attempt) (Receipt, error) { return d.reports.failPermanently(a), nil })
}

// report finds a running attempt, and ends it.
func (d *Dispatcher) report(now time.Time, id AttemptID, end func(*attempt) (Receipt, error)) (Receipt, error) {
	var receipt Receipt
	err := d.update(func() (err error) {
		a := d.tracker.attempts[id]
		switch {
		case id == 0 || id > d.counts.lastID:
			return fmt.Errorf("%w %d", ErrUnknownAttempt, id)
		case a == nil:
			return fmt.Errorf("%w %d", ErrStaleAttempt, id)
		}
		d.advance(now)
		a.node.heard = d.clock.now
		receipt, err = end(a)
		return err
	})
	return receipt, err
}

// Receipts returns, once, the receipts that calls about nodes have no room for. When [Dispatcher.Expire],
// [Dispatcher.Leave] or [Dispatcher.Reconcile] takes back an attempt, that may stop the rest of a gang, or fail a job
// at [Settings.MaxLosses]. Call this after each of the three. The last 100,000 are kept.
func (d *Dispatcher) Receipts() (receipts []Receipt) {
	_ = d.update(func() error { // the next call that returns an error returns the log's
		receipts = d.reports.takeReceipts()
		return nil
	})
	return receipts
}
