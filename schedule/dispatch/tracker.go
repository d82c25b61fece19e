package dispatch

import (
	"fmt"

	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// The tracker keeps the jobs and their attempts, and tells the other parts of each change. It decides nothing. Its
// steps are the events of the log, so a replay calls the same methods as the original did.
type tracker struct {
	*shared
	fleet     *fleet
	cluster   *cluster
	estimator *estimator
	queue     *queue
	workflows *workflows
	retries   *retries
	admission *admission

	jobs     map[string]*job // the active ones
	attempts map[AttemptID]*attempt
	outcomes outcomes
}

func newTracker(f *fleet, e *estimator, w *workflows, r *retries, ad *admission) *tracker {
	return &tracker{
		shared:    f.shared,
		fleet:     f,
		cluster:   f.cluster,
		estimator: e,
		queue:     f.queue,
		workflows: w,
		retries:   r,
		admission: ad,
		jobs:      map[string]*job{},
		attempts:  map[AttemptID]*attempt{},
	}
}

func (tr *tracker) setTenant(spec Tenant) {
	tr.history.add(stored.Event{Kind: stored.TenantSet, TenantSpec: new(storeTenantSpec(spec))})
	t := tr.queue.useTenant(spec.Name)
	tr.queue.configure(t, spec)
	dropClaimsPastCap(t)
	tr.queue.releaseTenant(t)
}

// checkNames returns an error unless a job's name is free, and each of its parents may yet succeed or has.
func (tr *tracker) checkNames(spec *Job) error {
	if tr.jobs[spec.Name] != nil {
		return fmt.Errorf("%w: job %q", ErrDuplicate, spec.Name)
	}
	for _, name := range spec.After {
		ended := tr.outcomes.byName[name]
		switch {
		case tr.jobs[name] != nil:
		case ended == nil:
			return fmt.Errorf("%w %q, which job %q comes after", ErrUnknownJob, name, spec.Name)
		case ended.state != Succeeded:
			return fmt.Errorf("%w: job %q comes after %q, which ended as %v", ErrParentFailed, spec.Name, name, ended.state)
		}
	}
	return nil
}

// submit adds a new job, which was made from the spec.
func (tr *tracker) submit(j *job, spec *Job) {
	event := stored.Event{Kind: stored.Submitted}
	if tr.history.keeping {
		event.JobSpec = storeJobSpec(spec)
	}
	tr.history.add(event)

	tr.counts.submissions++
	j.serial = tr.counts.submissions
	j.readyAt = tr.clock.now
	j.pool = tr.cluster.usePool(spec.Pool)
	j.tenant = tr.queue.useTenant(spec.Tenant)
	j.kind = tr.estimator.predictor.useKind(spec.Kind, j, tr.cluster.nodes)
	var parents []*job
	for _, name := range spec.After {
		if parent := tr.jobs[name]; parent != nil {
			parent.children = append(parent.children, j)
			parents = append(parents, parent)
		}
	}
	j.parents = len(parents)
	tr.workflows.add(j, parents)
	tr.jobs[j.name] = j
	tr.queue.update(j)
}

// close ends a job, after which only its attempts still refer to it. If it has succeeded, its children no longer wait
// for it.
func (tr *tracker) close(j *job, state State) {
	tr.history.add(stored.Event{Kind: stored.Ended, Job: j.name, State: int(state)})
	j.state = state
	j.queued = 0
	tr.retries.forget(j)
	tr.moved(j)
	tr.fleet.dismissFailures(j)
	for _, child := range j.children {
		if state == Succeeded && child.state == Active {
			child.parents--
			child.readyAt = tr.clock.now
			tr.queue.update(child)
		}
	}
	j.children, j.workflow = nil, nil
	j.local, j.planned, j.retries = nil, nil, nil

	delete(tr.jobs, j.name)
	tr.outcomes.add(outcome{j.name, state, tr.clock.now}, tr.clock.now-tr.config.memory())
	tr.counts.ended[state-Succeeded]++
	tr.retireIfDone(j)
}

// retireIfDone lets go of what a job refers to, once it has ended and its attempts have too.
func (tr *tracker) retireIfDone(j *job) {
	if j.state != Active && len(j.attempts) == 0 {
		tr.cluster.releasePool(j.pool)
		tr.queue.releaseTenant(j.tenant)
		j.kind.jobs--
	}
}

// moved must follow each change to what a job has queued.
func (tr *tracker) moved(j *job) {
	tr.queue.update(j)
	tr.admission.trim(j)
	tr.workflows.touch(j.workflow)
}

// refresh must precede a choice of the jobs that get room.
func (tr *tracker) refresh() {
	tr.workflows.refresh()
	tr.queue.refresh()
	tr.admission.aging.refresh()
}
