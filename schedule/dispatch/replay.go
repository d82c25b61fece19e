package dispatch

import (
	"fmt"
	"io"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/dispatch/internal/logfile"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// replayLog reads the records that follow a state, and repeats them on a dispatcher that has these attempts.
func replayLog(r io.Reader, d *Dispatcher, attempts []*attempt) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	records, err := logfile.Records(data)
	if err != nil {
		return metasched.Invalidf("dispatch: the stored state has a log whose %w", err)
	}
	rp := replayer{tracker: d.tracker, reports: d.reports, attempts: map[uint64]*attempt{}, tasks: map[*job][]*task{}}
	for _, a := range attempts {
		rp.attempts[a.serial] = a
	}
	return stored.Decode(records, rp.replay)
}

// A replayer repeats the events of a log. It decides nothing, since they hold what was decided.
type replayer struct {
	tracker  *tracker
	reports  *reports
	attempts map[uint64]*attempt // by serial
	tasks    map[*job][]*task    // by index
}

func (rp *replayer) replay(r *stored.Record) error {
	rp.tracker.clock = loadClock(r.Clock, r.Epoch, r.Elapsed)
	c := &rp.tracker.counts
	c.preempted, c.promotions, c.pauses = r.Preempted, r.Promotions, r.Pauses
	rp.tracker.releaseDelayed()
	for _, e := range r.Events {
		if !rp.apply(e) {
			return fmt.Errorf("an event of kind %d does not fit the state", e.Kind)
		}
	}
	return nil
}

// apply repeats an event, and reports whether what it refers to is there.
func (rp *replayer) apply(e stored.Event) bool {
	tr := rp.tracker
	switch e.Kind {
	case stored.Joined:
		tr.fleet.join(loadNodeSpec(*e.NodeSpec))
	case stored.Drained, stored.Undrained, stored.Left, stored.Expired:
		return rp.applyToNode(e)
	case stored.TenantSet:
		tr.setTenant(loadTenantSpec(*e.TenantSpec))
	case stored.Submitted:
		spec := loadJobSpec(e.JobSpec)
		tr.submit(newJob(spec), spec)
	case stored.Started, stored.Ended:
		return rp.applyToJob(e)
	case stored.ReceiptKept:
		rp.reports.keep(loadReceipt(*e.Receipt))
	case stored.ReceiptsTaken:
		rp.reports.takeReceipts()
	default:
		return rp.applyToAttempt(e)
	}
	return true
}

func (rp *replayer) applyToNode(e stored.Event) bool {
	f := rp.tracker.fleet
	n, err := f.cluster.present(e.Node)
	switch {
	case err != nil:
		return false
	case e.Kind == stored.Drained:
		f.drain(n)
	case e.Kind == stored.Undrained:
		f.undrain(n)
	default:
		f.remove(n, e.Kind)
	}
	return true
}

func (rp *replayer) applyToJob(e stored.Event) bool {
	tr := rp.tracker
	j := tr.jobs[e.Job]
	if j == nil {
		return false
	}
	if e.Kind == stored.Ended {
		tr.close(j, State(e.State))
		delete(rp.tasks, j)
		return true
	}

	n, err := tr.cluster.present(e.Node)
	if err != nil {
		return false
	}
	t := rp.task(j, e.Task)
	if t.delay != nil { // the delays were shorter when the log was written
		tr.retries.endDelay(t)
		tr.enqueue(t)
	}
	a := tr.start(t, n, protection{always: e.Protected, claimedAfter: e.ClaimedAfter})
	rp.attempts[a.serial] = a
	return true
}

func (rp *replayer) task(j *job, index int) *task {
	if rp.tasks[j] == nil {
		byIndex := make([]*task, len(j.tasks))
		for k := range j.tasks {
			byIndex[j.tasks[k].index] = &j.tasks[k]
		}
		rp.tasks[j] = byIndex
	}
	return rp.tasks[j][index]
}

func (rp *replayer) applyToAttempt(e stored.Event) bool {
	a := rp.attempts[e.Attempt]
	if a == nil {
		return false
	}
	switch e.Kind {
	case stored.Issued:
		a.node.heard = rp.tracker.clock.now
		rp.tracker.issue(a, AttemptID(e.ID))
	case stored.Stopping:
		rp.tracker.markStopping(a)
	case stored.Succeeded, stored.Failed, stored.Stopped, stored.Lost, stored.Crashed:
		rp.tracker.finish(a, e.Kind)
		delete(rp.attempts, e.Attempt)
	default:
		return false
	}
	return true
}
