package dispatch

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
)

// Preempt names the attempts to stop so that waiting jobs with a better right can start, and keeps the room for those
// jobs. Nothing is pre-empted unless you call it, such as from a timer.
//
// A job may displace its own tenant's lower priorities, and the attempts of a tenant that has a larger share, and would
// still have no smaller one. Free room counts first. Then it takes the lowest priorities and the least work lost, and a
// gang goes whole. Every attempt that it names is needed, on a node or under a cap.
//
// It spares attempts that have run for less than [Settings.MinRunTime]. So that all work gets done, it also spares
// attempts of jobs that were promoted past others with a better right, and tasks that have been pre-empted four times
// in a job older than [Settings.PromoteAfter]. Room that a tenant has won is taken back only for later jobs.
//
// Each attempt keeps its slot until it is reported. Fail then queues its task again and blames nobody; Succeed is
// accepted too. A call serves the first 256 waiting jobs of each tenant, and of the tenants that run nothing, at least
// the first 256. It serves fewer if that takes over a million looks at nodes and attempts.
func (d *Dispatcher) Preempt(now time.Time) (stop []Attempt) {
	err := d.update(func() error {
		d.advance(now)
		d.tracker.refresh()
		victims := newPreemption(d.admission, d.queue).run(d.cluster.pools)
		for _, a := range victims {
			a.task.preemptions++
		}
		stop = d.reports.stop(victims)
		d.counts.preempted += uint64(len(stop))
		return nil
	})
	if err != nil {
		return nil // the next call that returns an error returns the log's
	}
	return stop
}

const (
	mostServed = 256       // jobs of a tenant, and tenants that run nothing
	mostLooks  = 1_000_000 // at nodes and attempts
)

// A preemption serves waiting tasks one at a time, each time from the tenant with the least share.
type preemption struct {
	admission *admission
	queue     *queue
	future    *future
	chooser   *victimChooser

	// What a job has to beat to displace anything.
	largestShare   float64
	lowestPriority map[*tenant]int
}

func newPreemption(ad *admission, q *queue) *preemption {
	f := newFuture(q.capacity)
	p := &preemption{
		admission:      ad,
		queue:          q,
		future:         f,
		chooser:        &victimChooser{shared: ad.shared, future: f},
		lowestPriority: map[*tenant]int{},
	}
	for t := range q.busy {
		lowest := math.MaxInt
		for _, a := range t.attempts {
			lowest = min(lowest, a.task.job.priority)
		}
		p.lowestPriority[t] = lowest
		p.largestShare = max(p.largestShare, t.share)
	}
	return p
}

func (p *preemption) mayDisplace(j *job) bool {
	lowest, running := p.lowestPriority[j.tenant]
	return running && lowest < j.priority || j.tenant.share < p.largestShare
}

// tenantsToServe returns the tenants that run something, and the first of the others.
func (p *preemption) tenantsToServe(pools map[string]*pool) map[*tenant]struct{} {
	tenants := maps.Clone(p.queue.busy)
	for _, pool := range pools {
		for _, c := range pool.classes {
			added := 0
			for l := range c.lines.All() {
				tenants[l.tenant] = struct{}{}
				added++
				if added == mostServed {
					break
				}
			}
		}
	}
	return tenants
}

// A petition is the jobs of one tenant that have yet to be served.
type petition struct {
	jobs   []*job
	search *roomSearch // for the first of them, or nil
	entry  fittree.Entry[*petition]
}

// run makes the claims, and returns the victims.
func (p *preemption) run(pools map[string]*pool) []*attempt {
	var petitions fittree.Tree[*petition]
	list := func(pt *petition) {
		t := pt.jobs[0].tenant
		pt.entry.Init(pt, nil)
		pt.entry.Key = fittree.Key{Rank: p.future.share(t), Serial: t.served}
		petitions.Insert(&pt.entry)
	}
	hopeful := 0 // jobs that may displace something
	for t := range p.tenantsToServe(pools) {
		jobs := t.front(mostServed)
		for _, j := range jobs {
			if p.mayDisplace(j) {
				hopeful++
			}
		}
		if len(jobs) > 0 {
			list(&petition{jobs: jobs})
		}
	}

	// Jobs that need no victim take room too. They are given claims only if a later job needs one.
	var needed mark
	for hopeful > 0 && p.future.looks < mostLooks {
		pt := petitions.First()
		petitions.Delete(&pt.entry)
		j := pt.jobs[0]
		if pt.search == nil {
			pt.search = newRoomSearch(j, p.admission, p.chooser, p.mayDisplace(j))
		}
		served := p.serve(pt.search)
		if len(p.future.victims) > needed.victims {
			needed = p.future.mark()
		}
		if !served {
			if p.mayDisplace(j) {
				hopeful--
			}
			pt.jobs, pt.search = pt.jobs[1:], nil
		}
		if len(pt.jobs) > 0 {
			list(pt)
		}
	}

	p.future.undo(needed)
	for _, h := range p.future.claims {
		p.admission.trim(h.job)
	}
	return p.chooser.finalVictims()
}

// serve claims room for a job's next task, or for all of a gang, and reports whether it could.
func (p *preemption) serve(s *roomSearch) bool {
	j := s.job
	if j.standing.claimed >= j.queued {
		return false
	}
	before := p.future.mark()
	for range j.together() {
		if !s.claimRoom() {
			p.future.undo(before)
			return false
		}
	}
	return true
}

// front returns the tenant's first feasible jobs, up to so many.
func (t *tenant) front(most int) (jobs []*job) {
	for _, l := range t.lines {
		jobs = l.appendFront(jobs, most)
	}
	if j := t.starving; j != nil && j.promoted() && !slices.Contains(jobs, j) {
		jobs = append(jobs, j)
	}
	slices.SortFunc(jobs, inOrder)
	return jobs[:min(len(jobs), most)]
}
