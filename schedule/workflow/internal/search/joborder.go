package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A job is a task that is due or has no children, with its ancestors. Where the jobs' finishes are the objective,
// most of a plan's worth lies in the order of the jobs, and those are far fewer than the tasks.

// jobAnnealing is the method that anneals that order.
type jobAnnealing struct{ space *Space }

// Solve takes only as many evaluations as the order needs, and leaves the others to the methods that follow.
func (m jobAnnealing) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	p.NewWalker = m.space.NewJobWalker
	needed := int64(evaluationsPerJob * len(m.space.lastTasks()))
	o.Evaluations = min(cmp.Or(o.Evaluations, needed), needed)
	return method{solver: sa.Solver{}}.Solve(ctx, p, o)
}

func (s *Space) endsJob(i int) bool {
	t := &s.model.Tasks[i]
	return len(t.Children) == 0 || t.DueWeight > 0
}

// lastTasks returns the tasks that stand for the jobs.
func (s *Space) lastTasks() []int {
	return slices.DeleteFunc(slices.Clone(s.model.Pending), func(i int) bool { return !s.endsJob(i) })
}

// suitsJobOrder reports whether few tasks belong to several jobs, and there are not too many tasks.
func (s *Space) suitsJobOrder() bool {
	tasks := float64(len(s.model.Pending))
	return tasks <= maxTasksForJobOrder && float64(s.sharedByJobs()) <= maxSharedByJobs*tasks
}

// sharedByJobs counts the tasks that belong to several jobs.
func (s *Space) sharedByJobs() (count int) {
	const several = -1
	job := make([]int, len(s.model.Tasks))
	for _, i := range slices.Backward(s.model.Pending) {
		if s.endsJob(i) {
			job[i] = i
			continue
		}
		children := s.model.Tasks[i].Children
		job[i] = job[children[0].Task]
		if slices.ContainsFunc(children, func(e model.Edge) bool { return job[e.Task] != job[i] }) {
			job[i] = several
		}
		if job[i] == several {
			count++
		}
	}
	return count
}

// A jobWalker generates the jobs one after another, each task on the best machine and in the best mode that it can
// have.
type jobWalker struct {
	*walker
	order, nextOrder []int // the jobs' last tasks
}

// NewJobWalker begins with the jobs in the order in which they finish under x, or in which they are due. It keeps the
// load weight that does best there.
func (s *Space) NewJobWalker(x []int) metasched.Walker {
	w := &jobWalker{walker: s.newListWalker(x), nextOrder: s.lastTasks()}
	weights := []float64{0}
	if len(s.modal) > 0 {
		weights = loadWeights
	}
	var bestWeight float64
	for _, times := range [][]int64{slices.Clone(w.current.Finish), s.dueTimes()} {
		w.sorter.Sort(w.nextOrder, times)
		for _, weight := range weights {
			w.generator.LoadWeight = weight
			w.generate()
			w.nextCost = s.Cost(w.proposed)
			if w.order == nil || w.Compare(w.proposed, w.current) < 0 {
				w.Accept()
				bestWeight = weight
			}
		}
	}
	w.generator.LoadWeight = bestWeight
	return w
}

// dueTimes returns, by task, the earlier of its due time and its limit.
func (s *Space) dueTimes() []int64 {
	times := make([]int64, len(s.model.Tasks))
	for _, i := range s.model.Pending {
		t := &s.model.Tasks[i]
		times[i] = t.LastFinish
		if t.DueWeight > 0 {
			times[i] = min(times[i], t.Due)
		}
	}
	return times
}

// Propose moves a job, or exchanges two.
func (w *jobWalker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	from := rng.IntN(len(w.order))
	to := drawNear(rng, from, len(w.order))
	if from == to {
		return 0, false
	}
	copy(w.nextOrder, w.order)
	if rng.IntN(2) == 0 {
		permute.Move(w.nextOrder, from, to)
	} else {
		w.nextOrder[from], w.nextOrder[to] = w.nextOrder[to], w.nextOrder[from]
	}
	w.generate()
	return w.delta(), true
}

func (w *jobWalker) Accept() {
	w.walker.Accept()
	w.order = append(w.order[:0], w.nextOrder...)
}

// generate makes the schedule of the next order, in which each task has the turn of the first job that needs it.
func (w *jobWalker) generate() {
	s := w.proposed.CopyFrom(w.current)
	for _, i := range w.modal {
		s.Mode[i] = model.None
	}
	for _, i := range w.flexible {
		s.Machine[i] = model.None
	}

	for _, i := range s.List {
		w.keys[i] = math.MaxInt64
	}
	for turn, i := range w.nextOrder {
		w.keys[i] = int64(turn)
	}
	for _, i := range slices.Backward(w.model.Pending) {
		for _, e := range w.model.Tasks[i].Children {
			w.keys[i] = min(w.keys[i], w.keys[e.Task])
		}
	}
	w.listByKeys(s)

	w.generator.GenerateInGaps(s)
}
