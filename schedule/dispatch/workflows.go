package dispatch

import (
	"cmp"
	"slices"
)

// A workflow is a set of jobs that [Job.After] links, with the jobs that were submitted together with them. They share
// one rank in the queue, so that a small workflow or a lone job overtakes a large one. Within that they go by their
// critical paths, so that the whole ends soon.
type workflow struct {
	jobs    []*job // some of which may have ended
	size    int    // the jobs that were active when it was last ranked, and the ones added since
	changes int    // since then
	rank    float64
	due     bool
}

// A burst is the jobs that a tenant has last submitted together. If any waits for another, they are taken to be one
// piece of work, such as a build with several targets.
type burst struct {
	jobs          []*job // some of which may have ended
	first         uint64 // the serial of the first
	began, window float64
	linked        bool
}

// add puts a new job in the burst, or begins another with it. A burst lasts for a hundredth of its longest job, and
// for a second at most.
func (b *burst) add(j *job, now float64) {
	if b.first == 0 || now-b.began > b.window {
		*b = burst{first: j.serial, began: now}
	}
	b.jobs = append(b.jobs, j)
	b.window = min(max(b.window, j.length()/100), 1)
}

// workflows keeps the ranks of linked jobs up to date.
type workflows struct {
	queue *queue
	due   []*workflow
}

// add links a job that is being submitted to its active parents, and to its burst.
func (ws *workflows) add(j *job, parents []*job) {
	b := &j.tenant.burst
	b.add(j, ws.queue.clock.now)
	for _, parent := range parents {
		ws.link(parent, j)
	}
	wasLinked := b.linked
	b.linked = wasLinked || slices.ContainsFunc(parents, func(p *job) bool { return p.serial >= b.first })
	if !b.linked {
		return
	}
	for _, other := range slices.Backward(b.jobs[:len(b.jobs)-1]) {
		if other.state != Active {
			continue
		}
		ws.link(other, j)
		if wasLinked {
			break // the others are linked to that one
		}
	}
}

// link joins the workflows of a job that is being submitted and of an earlier one.
func (ws *workflows) link(earlier, j *job) {
	large, small := ws.of(earlier), ws.of(j)
	if large.size < small.size {
		large, small = small, large
	}
	if large != small {
		for _, member := range small.jobs {
			if member.state == Active {
				member.workflow = large
				large.jobs = append(large.jobs, member)
			}
		}
		large.size += small.size
		large.changes += small.size
		small.jobs = nil
	}
	j.position.rank = large.rank
	j.position.tie = -j.length()
	ws.touch(large)
}

// of returns a job's workflow, which it makes if there is none.
func (ws *workflows) of(j *job) *workflow {
	if j.workflow == nil {
		j.workflow = &workflow{jobs: []*job{j}, size: 1, rank: j.workQueued()}
	}
	return j.workflow
}

// touch records a change to a workflow, which may be nil.
func (ws *workflows) touch(w *workflow) {
	if w != nil {
		w.changes++
		ws.schedule(w)
	}
}

// schedule has a workflow ranked anew once its changes pay for that, at a few jobs each.
func (ws *workflows) schedule(w *workflow) {
	const jobsPerChange = 8
	if !w.due && w.changes*jobsPerChange >= w.size {
		w.due = true
		ws.due = append(ws.due, w)
	}
}

// refresh must precede a look at the order of jobs.
func (ws *workflows) refresh() {
	for _, w := range ws.due {
		ws.rank(w)
	}
	clear(ws.due)
	ws.due = ws.due[:0]
}

func (ws *workflows) rank(w *workflow) {
	w.jobs = slices.DeleteFunc(w.jobs, func(j *job) bool { return j.state != Active })
	w.size = len(w.jobs)
	w.changes = 0
	w.due = false
	if len(w.jobs) == 1 {
		w.jobs[0].workflow = nil
		ws.queue.update(w.jobs[0])
		return
	}

	slices.SortFunc(w.jobs, func(a, b *job) int { return cmp.Compare(b.serial, a.serial) }) // children first
	paths := make(map[*job]float64, len(w.jobs))
	work := 0.0
	for _, j := range w.jobs {
		longest := 0.0
		for _, child := range j.children {
			longest = max(longest, paths[child])
		}
		paths[j] = j.length() + longest
		work += j.workQueued()
	}
	w.rank = work
	for _, j := range w.jobs {
		j.position.rank = w.rank
		j.position.tie = -paths[j]
		ws.queue.update(j)
	}
}

// length predicts how long a job takes if it has its pool to itself.
func (j *job) length() float64 {
	return max(j.tasks[0].work*j.kind.Pace, j.workQueued()/float64(max(j.pool.slots, 1)))
}
