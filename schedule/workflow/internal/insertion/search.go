package insertion

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

const (
	removedJobs      = 4    // in an iteration
	temperatureShare = 0.04 // of the mean time of a task
)

// A Search runs iterated greedy, on one goroutine at a time. An iteration takes out a few jobs and
// inserts them again. It then does so with each job in turn, for as long as that gains.
type Search struct {
	shop *Shop
	rng  *rand.Rand

	order          *Order
	unvisited      []int // the jobs that this pass has yet to insert again
	beforePass     int64 // the makespan
	accepted, best scored
}

type scored struct {
	jobs     []int
	makespan int64
}

func (s *scored) set(o *Order) {
	s.jobs = append(s.jobs[:0], o.jobs...)
	s.makespan = o.Makespan()
}

// NewSearch returns a search that draws from rng.
func (s *Shop) NewSearch(rng *rand.Rand) *Search {
	return &Search{shop: s, rng: rng, order: s.newOrder()}
}

// Begin begins a run from the order in which a schedule has the jobs, by the mean start of their tasks.
func (s *Search) Begin(from *model.Schedule) {
	starts := make([]float64, len(s.shop.jobs))
	for job, operations := range s.shop.jobs {
		for _, op := range operations {
			starts[job] += float64(from.Start[op.task]) / float64(len(operations))
		}
	}
	s.order.set(sortedBy(starts))
	s.accepted.set(s.order)
	s.best.set(s.order)
	s.beginPass()
}

// Step inserts a job again, and goes on to the next pass or iteration if that is due.
func (s *Search) Step() {
	job := s.unvisited[len(s.unvisited)-1]
	s.unvisited = s.unvisited[:len(s.unvisited)-1]
	s.order.remove(slices.Index(s.order.jobs, job))
	s.order.insertBest(job, len(s.order.jobs))
	if len(s.unvisited) > 0 {
		return
	}

	s.keepIfBest()
	if s.order.Makespan() >= s.beforePass {
		s.nextIteration()
	}
	s.beginPass()
}

func (s *Search) beginPass() {
	s.beforePass = s.order.Makespan()
	s.unvisited = append(s.unvisited[:0], s.order.jobs...)
	s.rng.Shuffle(len(s.unvisited), func(a, b int) { s.unvisited[a], s.unvisited[b] = s.unvisited[b], s.unvisited[a] })
}

func (s *Search) keepIfBest() {
	if s.order.Makespan() < s.best.makespan {
		s.best.set(s.order)
	}
}

func (s *Search) nextIteration() {
	rise := float64(s.order.Makespan() - s.accepted.makespan)
	if sa.Metropolis(s.rng, rise, temperatureShare*s.shop.meanTime) {
		s.accepted.set(s.order)
	} else {
		s.order.set(s.accepted.jobs)
	}

	var removed []int
	for range min(removedJobs, len(s.order.jobs)) {
		removed = append(removed, s.order.remove(s.rng.IntN(len(s.order.jobs))))
	}
	for _, job := range removed {
		s.order.insertBest(job, len(s.order.jobs))
	}
}

// Best returns a new order with the run's best.
func (s *Search) Best() *Order {
	s.keepIfBest()
	best := s.shop.newOrder()
	best.set(s.best.jobs)
	return best
}
