package dispatch

import (
	"fmt"
	"time"
)

// Submit queues a job. A job that no present node can run waits for one that can.
//
// A name in [Job.After] that is not known gives [ErrUnknownJob], and one that has ended without success gives
// [ErrParentFailed].
func (d *Dispatcher) Submit(now time.Time, spec Job) error {
	if err := spec.validate(); err != nil {
		return err
	}
	j := newJob(&spec)
	return d.update(func() error {
		if err := d.tracker.checkNames(&spec); err != nil {
			return err
		}
		d.advance(now)
		d.tracker.submit(j, &spec)
		return nil
	})
}

// Cancel ends a job and drops its queued tasks. The receipt lists the attempts to stop.
func (d *Dispatcher) Cancel(now time.Time, job string) (receipt Receipt, err error) {
	err = d.update(func() error {
		j := d.tracker.jobs[job]
		if j == nil {
			return fmt.Errorf("%w %q", ErrUnknownJob, job)
		}
		d.advance(now)
		receipt = d.reports.end(j, Canceled)
		return nil
	})
	return receipt, err
}
