package dispatch

import (
	"cmp"
	"slices"
)

// stragglers finds the attempts that are worth a speculative copy.
type stragglers struct {
	*shared
	cluster   *cluster
	admission *admission

	list     []*attempt // far past their predicted time at the last look, by priority and then by age
	nextLook float64
}

// mayCopy reports whether an attempt may be copied. As in Hadoop, a task has one copy at most, and a job a copy for
// every tenth task.
func (a *attempt) mayCopy() bool {
	t, j := a.task, a.task.job
	return a.at != released && !a.stopping && len(t.attempts) == 1 && j.copies <= (len(j.tasks)-1)/10
}

// taskFor returns a task to copy on a node whose room has passed some blocked jobs, or nil.
func (s *stragglers) taskFor(n *node, blocked []*job) *task {
	if s.clock.now >= s.nextLook {
		s.look()
	}
	if n.health.Streak > 0 {
		return nil
	}
	for _, a := range s.list {
		t, j := a.task, a.task.job
		if !a.mayCopy() || a.node == n || n.free.Holds(j.demand) == 0 || t.failedOn(n) {
			continue
		}
		e := s.admission.estimator.estimate(j, n)
		r := request{job: j, node: n, length: e.atMost(t), speculative: true}
		if e.time(t) < s.clock.now-a.began && s.admission.admit(r, blocked).tasks > 0 {
			return t
		}
	}
	return nil
}

// look judges each attempt by what is known now, since the first of a kind start with a bare guess.
func (s *stragglers) look() {
	const most = 256
	now := s.clock.now
	clear(s.list)
	s.list = s.list[:0]
	s.nextLook = now + s.cluster.health.FirstBackoff()/30
	if s.clock.resumed > 0 && now < s.clock.resumed+s.config.heartbeat() {
		return // reports are still catching up
	}
	for _, n := range s.cluster.nodes {
		for _, a := range n.running {
			t, j := a.task, a.task.job
			if j.gang || j.kind.Samples == 0 || t.losses > 0 || !a.mayCopy() {
				continue
			}
			e := s.admission.estimator.estimate(j, n)
			if now-a.began > s.config.speculation*e.time(t) {
				s.list = append(s.list, a)
			}
		}
	}
	slices.SortFunc(s.list, func(a, b *attempt) int {
		return cmp.Or(cmp.Compare(b.task.job.priority, a.task.job.priority), byStart(a, b))
	})
	s.list = s.list[:min(len(s.list), most)]
}
