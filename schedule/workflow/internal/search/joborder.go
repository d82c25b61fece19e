package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A job is a task that has no children, with its ancestors. Where the jobs' finishes are the objective, most of a plan's
// worth lies in the order of the jobs, and those are far fewer than the tasks.

// jobAnnealing is the method that anneals that order.
type jobAnnealing struct{ space *Space }

func (m jobAnnealing) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	p.NewWalker = m.space.newJobWalker
	return method{solver: sa.Solver{}}.Solve(ctx, p, o)
}

// suitsJobOrder reports whether few tasks belong to several jobs, and a schedule loses little if it is made job by job.
// That is not so with long set-ups, which call for batches of a kind.
func (s *Space) suitsJobOrder(best *model.Schedule) bool {
	shared := 0
	for _, i := range s.model.Pending {
		if len(s.model.Tasks[i].Children) > 1 {
			shared++
		}
	}
	if float64(shared) > maxSharedByJobs*float64(len(s.model.Pending)) {
		return false
	}
	return s.newJobWalker(s.Encode(best)).Cost() <= maxLossInJobOrder*s.Cost(best)
}

// A jobWalker generates the jobs one after another, each task on the best machine that it can have.
type jobWalker struct {
	*walker
	order, nextOrder []int // the jobs' last tasks
}

// newJobWalker begins with the order in which the jobs finish under x.
func (s *Space) newJobWalker(x []int) metasched.Walker {
	w := &jobWalker{walker: s.newListWalker(x)}
	for _, i := range s.model.Pending {
		if len(s.model.Tasks[i].Children) == 0 {
			w.order = append(w.order, i)
		}
	}
	w.sorter.Sort(w.order, w.current.Finish)
	w.nextOrder = slices.Clone(w.order)
	w.listByJobs()
	w.price()
	w.Accept()
	return w
}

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
	w.listByJobs()
	return w.price(), true
}

func (w *jobWalker) Accept() {
	w.walker.Accept()
	copy(w.order, w.nextOrder)
}

// listByJobs gives each task of the proposed schedule the turn of the first job that needs it.
func (w *jobWalker) listByJobs() {
	w.proposed.CopyFrom(w.current)
	for turn, i := range w.nextOrder {
		w.keys[i] = int64(turn)
	}
	for _, i := range slices.Backward(w.model.Pending) {
		children := w.model.Tasks[i].Children
		if len(children) > 0 {
			w.keys[i] = math.MaxInt64
		}
		for _, e := range children {
			w.keys[i] = min(w.keys[i], w.keys[e.Task])
		}
	}
	for _, i := range w.flexible {
		w.proposed.Machine[i] = model.None
	}
	w.listByKeys(w.proposed)
}
