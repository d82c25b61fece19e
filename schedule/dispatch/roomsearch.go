package dispatch

import "slices"

// A roomSearch finds room for one job's tasks in a preemption.
type roomSearch struct {
	job         *job
	admission   *admission
	chooser     *victimChooser
	accepts     func(*node) bool
	mayDisplace bool

	nextNode int      // of the pool's, on which to look for free room
	options  []option // least harm first
	listed   bool
}

// An option is a node on which victims could make room, and the harm that was when it was last looked at.
type option struct {
	node *node
	harm harm
}

func newRoomSearch(j *job, ad *admission, chooser *victimChooser, mayDisplace bool) *roomSearch {
	return &roomSearch{job: j, admission: ad, chooser: chooser, accepts: ad.retries.acceptance(j), mayDisplace: mayDisplace}
}

// claimRoom claims room for one task, and reports whether it could.
func (s *roomSearch) claimRoom() bool {
	n := s.freeNode()
	if n == nil && s.mayDisplace {
		n = s.clearNode()
	}
	if n != nil {
		s.chooser.future.claim(s.job, n)
	}
	return n != nil
}

// usable reports whether admission would let the job start on a node, if there were room.
func (s *roomSearch) usable(n *node) bool {
	if n.presence != open || n.failsAt(s.job) || !n.couldHold(s.job) || !s.accepts(n) {
		return false
	}
	unheld := len(n.holds[reservation]) == 0 && len(s.job.tenant.caps) == 0
	return unheld || s.admission.allowsOnceFree(s.admission.request(s.job, n))
}

// freeNode returns a node on which a task needs no further victim, or nil.
func (s *roomSearch) freeNode() *node {
	j, f := s.job, s.chooser.future
	if !f.fitsCaps(j) {
		return nil
	}
	for ; s.nextNode < len(j.pool.nodes); s.nextNode++ {
		if n := j.pool.nodes[s.nextNode]; f.fitsNode(j, n) && s.usable(n) {
			return n
		}
	}
	return nil
}

// clearNode evicts the victims that do least harm to make room for a task, and returns the node, or nil.
func (s *roomSearch) clearNode() *node {
	if !s.listed {
		s.listed = true
		for _, n := range s.job.pool.nodes {
			if _, h, possible := s.victimsOn(n); possible {
				s.options = append(s.options, option{n, h})
			}
		}
		slices.SortStableFunc(s.options, byHarm)
	}
	for len(s.options) > 0 {
		best := &s.options[0]
		victims, h, possible := s.victimsOn(best.node)
		switch {
		case !possible:
			s.options = s.options[1:]
		case h.compare(best.harm) <= 0:
			for _, a := range victims {
				s.chooser.future.evict(a)
			}
			return best.node
		default: // it has got worse since, and goes to its place
			worse := option{best.node, h}
			at, _ := slices.BinarySearchFunc(s.options[1:], worse, byHarm)
			copy(s.options, s.options[1:at+1])
			s.options[at] = worse
		}
	}
	return nil
}

func (s *roomSearch) victimsOn(n *node) (victims []*attempt, h harm, possible bool) {
	victims, h, possible = s.chooser.choose(s.job, n)
	return victims, h, possible && s.usable(n)
}

func byHarm(a, b option) int { return a.harm.compare(b.harm) }
