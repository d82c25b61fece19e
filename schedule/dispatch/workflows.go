package dispatch

import (
	"cmp"
	"math"
	"slices"
)

// A workflow is a set of jobs that [Job.After] links. They share one rank in the queue, and within that they go by
// their critical paths.
type workflow struct {
	jobs    []*job // some of which may have ended
	size    int    // the jobs that were active when it was last ranked, and those added since
	changes int    // since then
	rank    float64
	due     bool
}

// workflows keeps the ranks of linked jobs up to date.
type workflows struct {
	queue *queue
	due   []*workflow
}

// link joins the workflows of a job that is being submitted and of one of its parents.
func (ws *workflows) link(parent, child *job) {
	large, small := ws.of(parent), ws.of(child)
	if large.size < small.size {
		large, small = small, large
	}
	if large != small {
		for _, j := range small.jobs {
			if j.state == Active {
				j.workflow = large
				large.jobs = append(large.jobs, j)
			}
		}
		large.size += small.size
		large.changes += small.size
		small.jobs = nil
	}
	child.position.rank = large.rank
	child.position.tie = child.submittedAt - child.length()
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
	w.rank = workflowRank(work, len(w.jobs))
	for _, j := range w.jobs {
		// Counting from the submission keeps a later workflow from overtaking all of an earlier one's tail.
		p := &j.position
		rank, tie := w.rank, j.submittedAt-paths[j]
		if p.rank != rank || p.tie != tie {
			p.rank, p.tie = rank, tie
			ws.queue.update(j)
		}
	}
}

func workflowRank(work float64, jobs int) float64 {
	return xrank(work, jobs)
}

// length predicts how long a job takes if it has its pool to itself.
func (j *job) length() float64 {
	return max(j.tasks[0].work*j.kind.Pace, j.workQueued()/float64(max(j.pool.slots, 1)))
}

var _ = math.Inf
