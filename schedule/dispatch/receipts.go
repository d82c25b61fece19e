package dispatch

import (
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// reports decides what follows from the end of an attempt or a job, and writes the receipts.
type reports struct {
	*shared
	fleet   *fleet
	tracker *tracker
	kept    []Receipt // that no call has returned yet
}

const mostKeptReceipts = 100_000

// dismiss ends an attempt with no verdict.
func (r *reports) dismiss(a *attempt) Receipt {
	r.tracker.finish(a, stored.Stopped)
	return Receipt{Job: a.task.job.status()}
}

func (r *reports) succeed(a *attempt) Receipt {
	j := a.task.job
	if j.state != Active {
		return r.dismiss(a)
	}
	twins := slices.DeleteFunc(slices.Clone(a.task.attempts), func(other *attempt) bool { return other == a })
	r.tracker.finish(a, stored.Succeeded)
	if j.succeeded == len(j.tasks) {
		return r.end(j, Succeeded)
	}
	return Receipt{Stop: r.stop(twins), Job: j.status()}
}

func (r *reports) fail(a *attempt) Receipt {
	if a.stopping {
		return r.dismiss(a)
	}
	r.tracker.finish(a, stored.Failed)
	return r.retry(a, a.task.countedFailures() >= r.config.maxFailures)
}

func (r *reports) failPermanently(a *attempt) Receipt {
	if a.stopping {
		return r.dismiss(a)
	}
	r.tracker.finish(a, stored.Failed)
	return r.end(a.task.job, Failed)
}

// retry follows an attempt of an active job that came to nothing. If that was its task's last chance the job fails,
// and otherwise the rest of a gang has to start again too.
func (r *reports) retry(a *attempt, lastChance bool) Receipt {
	j := a.task.job
	if lastChance && len(a.task.attempts) == 0 {
		return r.end(j, Failed)
	}
	var stop []Attempt
	if j.gang && !a.stopping {
		stop = r.stop(j.attempts)
	}
	return Receipt{Stop: stop, Job: j.status()}
}

// end ends a job. Unless it has succeeded, all that waits for it is skipped.
func (r *reports) end(j *job, state State) Receipt {
	receipt := Receipt{Ended: true}
	r.stop(j.attempts)
	for _, a := range j.attempts {
		receipt.Stop = append(receipt.Stop, a.public())
	}
	slices.SortFunc(receipt.Stop, byID)

	waiting := j.children
	r.tracker.close(j, state)
	for k := 0; k < len(waiting) && state != Succeeded; k++ {
		if child := waiting[k]; child.state == Active {
			waiting = append(waiting, child.children...)
			r.tracker.close(child, Skipped)
			receipt.Skipped = append(receipt.Skipped, child.status())
		}
	}
	receipt.Job = j.status()
	return receipt
}

// stop returns the attempts that the user has yet to be told to stop. One that its node has not pulled is simply
// taken back.
func (r *reports) stop(attempts []*attempt) (list []Attempt) {
	if len(attempts) == 0 {
		return nil
	}
	for _, a := range slices.SortedFunc(slices.Values(attempts), byStart) {
		switch {
		case a.id == 0:
			r.tracker.finish(a, stored.Lost)
		case !a.stopping:
			r.tracker.markStopping(a)
			list = append(list, a.public())
		}
	}
	slices.SortFunc(list, byID)
	return list
}

// removeNodes takes out nodes that have Left or Expired, and returns the attempts that they knew of.
func (r *reports) removeNodes(nodes []*node, how stored.EventKind) []Attempt {
	var attempts []*attempt
	for _, n := range nodes {
		attempts = append(attempts, n.running...)
	}
	lost := r.takeBack(attempts, true)
	for _, n := range nodes {
		r.fleet.remove(n, how)
	}
	return lost
}

// takeBack ends attempts that their nodes no longer run, and returns the ones that the nodes knew of.
func (r *reports) takeBack(attempts []*attempt, nodesAreGone bool) (lost []Attempt) {
	crashed := func(a *attempt) bool { return nodesAreGone && a.node.presence == open && a.id != 0 && !a.superseded }
	before := convertAll(attempts, r.tracker.retries.beforeLoss)

	// All of them end first, so that no receipt asks to stop one.
	for _, a := range attempts {
		if a.id != 0 {
			lost = append(lost, a.public())
		}
		if crashed(a) {
			r.tracker.finish(a, stored.Crashed)
		} else {
			r.tracker.finish(a, stored.Lost)
		}
	}
	for k, a := range attempts {
		if a.task.job.state != Active {
			continue
		}
		receipt := r.retry(a, r.tracker.retries.lossIsFinal(a, before[k]))
		if receipt.Ended || len(receipt.Stop) > 0 {
			r.keep(receipt)
		}
	}
	slices.SortFunc(lost, byID)
	return lost
}

func (r *reports) keep(receipt Receipt) {
	r.history.add(stored.Event{Kind: stored.ReceiptKept, Receipt: new(storeReceipt(receipt))})
	r.kept = append(r.kept[max(len(r.kept)+1-mostKeptReceipts, 0):], receipt)
}

func (r *reports) takeReceipts() []Receipt {
	receipts := slices.Clip(r.kept)
	if len(receipts) > 0 {
		r.history.add(stored.Event{Kind: stored.ReceiptsTaken})
	}
	r.kept = nil
	return receipts
}

// repeatStops keeps a receipt for each attempt that is to stop, unless one lists it already.
func (r *reports) repeatStops() {
	listed := map[AttemptID]bool{}
	for _, receipt := range r.kept {
		for _, a := range receipt.Stop {
			listed[a.ID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.tracker.attempts)) {
		if a := r.tracker.attempts[id]; a.stopping && !listed[id] {
			r.keep(Receipt{Job: a.task.job.status(), Stop: []Attempt{a.public()}})
		}
	}
}
