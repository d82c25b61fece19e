package loadmodel

import (
	"math"
	"slices"
)

// maxLooks bounds how often one step looks at a node for a waiting job. The jobs past it, which
// are the least urgent, get their turn when others have started.
const maxLooks = 50_000_000

// A placer tries the waiting jobs on the nodes, first fit, to learn which nodes they need.
// Where they then run is the scheduler's affair.
type placer struct {
	step      *step
	resources []string // the further ones that jobs ask for
	smallest  demand   // no job asks for less of any resource
	looks     int

	all      []*room
	open     []*room // with room for the smallest demand: active, then waking, then those that may be woken
	unneeded []*room // awake, and not yet kept for a job that has no room
}

// wakeForJobs wakes nodes for the jobs that the awake ones have no room for, and marks
// the nodes that must not sleep. It returns the first job that it could not help.
func (s *step) wakeForJobs() (first shortage) {
	if len(s.waiting) == 0 {
		return first
	}
	p := newPlacer(s)
	for i := 0; i < len(s.waiting) && p.looks <= maxLooks; i++ {
		job := &s.waiting[i]
		reason := p.place(job)
		if reason != 0 && first.reason == 0 {
			first = shortage{reason, job.Name}
		}
	}
	return first
}

func newPlacer(s *step) *placer {
	p := &placer{step: s, resources: askedResources(s.waiting, s.poolOrder)}
	p.smallest.amounts = slices.Repeat(amounts{math.Inf(1)}, 2+len(p.resources))
	for i := range s.waiting {
		for r, amount := range p.demandOf(&s.waiting[i]).amounts {
			p.smallest.amounts[r] = min(p.smallest.amounts[r], amount)
		}
	}

	rooms := make(map[*member]*room, len(s.members.all))
	for _, m := range s.members.all {
		rooms[m] = newRoom(m, p.resources)
		p.all = append(p.all, rooms[m])
	}
	for _, state := range []State{Active, Waking} {
		for _, r := range p.all {
			if r.member.state == state && !r.member.late {
				p.open = append(p.open, r)
			}
		}
	}
	for _, m := range s.wakeOrder() {
		p.open = append(p.open, rooms[m])
	}
	p.unneeded = slices.DeleteFunc(slices.Clone(p.open), func(r *room) bool { return r.member.state == Asleep })
	p.open = slices.DeleteFunc(p.open, p.isFull)
	return p
}

func (p *placer) demandOf(job *Job) demand {
	return demand{amountsOf(job.Demand.CPU, job.Demand.Memory, job.Demand.Other, p.resources), job.Exclusive}
}

func (p *placer) isFull(r *room) bool { return !r.fits(p.smallest) }

// place returns 0 if the job has room, or will have once nodes have woken.
func (p *placer) place(job *Job) Reason {
	d := p.demandOf(job)
	if !p.couldEverRun(job, d) {
		return JobUnfit
	}
	left, onActiveOnly := p.firstFit(job, d)
	if left > 0 || !onActiveOnly {
		p.keepCapable(job, d)
	}
	if left > 0 {
		return JobBlocked
	}
	return 0
}

// couldEverRun reports whether the cluster could hold the job if it were awake and empty.
func (p *placer) couldEverRun(job *Job, d demand) bool {
	for name, amount := range job.Demand.Other {
		if amount > 0 && !slices.Contains(p.resources, name) {
			return false
		}
	}
	missing := max(job.Nodes, 1)
	for _, r := range p.all {
		p.looks++
		if r.capacity.covers(d.amounts) && job.allows(r.member.name) {
			missing--
		}
		if missing == 0 {
			return true
		}
	}
	return false
}

// firstFit places a job's copies, and returns how many found no room. Copies take the same nodes for as long as all
// have room, and then those that filled are replaced.
func (p *placer) firstFit(job *Job, d demand) (left int, onActiveOnly bool) {
	width := max(job.Nodes, 1)
	left = max(job.Count, 1)
	onActiveOnly = true
	filled := false
	var chosen []*room
	for k := 0; k < len(p.open) && left > 0; k++ {
		p.looks++
		if r := p.open[k]; r.fits(d) && job.allows(r.member.name) {
			chosen = append(chosen, r)
		}
		for len(chosen) == width && left > 0 {
			copies := left
			for _, r := range chosen {
				copies = r.copies(d, copies)
			}
			for _, r := range chosen {
				r.take(d, copies)
				p.claim(r.member, job)
				onActiveOnly = onActiveOnly && r.member.state == Active
				filled = filled || p.isFull(r)
			}
			left -= copies
			chosen = slices.DeleteFunc(chosen, func(r *room) bool { return !r.fits(d) })
		}
	}
	if filled {
		p.looks += len(p.open)
		p.open = slices.DeleteFunc(p.open, p.isFull)
	}
	return left, onActiveOnly
}

// keepCapable claims every awake node that could hold the job, since any may be the first to come free.
func (p *placer) keepCapable(job *Job, d demand) {
	p.looks += len(p.unneeded)
	stillUnneeded := p.unneeded[:0]
	for _, r := range p.unneeded {
		if r.capacity.covers(d.amounts) && job.allows(r.member.name) {
			p.claim(r.member, job)
		} else {
			stillUnneeded = append(stillUnneeded, r)
		}
	}
	p.unneeded = stillUnneeded
}

func (p *placer) claim(m *member, job *Job) {
	m.neededAt = p.step.now
	if m.state == Asleep || m.state == Draining {
		p.step.wake(m, JobWaiting, job.Name)
	}
}
