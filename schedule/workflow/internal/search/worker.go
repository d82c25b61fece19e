package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/modes"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// A worker makes and changes the schedules of a space. It holds the scratch space of one goroutine.
type worker struct {
	*Space
	generator *serial.Generator
	adjuster  *modes.Adjuster // nil unless a task has a choice of modes
	sorter    serial.Sorter
	keys      []int64 // by task
	schedule  *model.Schedule
	spare     model.Schedule
}

func (s *Space) newWorker() *worker {
	w := &worker{
		Space:     s,
		generator: serial.NewGenerator(s.layout),
		keys:      make([]int64, len(s.model.Tasks)),
		schedule:  s.model.NewSchedule(),
	}
	if s.relaxation != nil {
		w.adjuster = modes.NewAdjuster(s.relaxation)
	}
	return w
}

// borrow returns an idle worker, which the caller puts back into s.workers.
func (s *Space) borrow() *worker {
	if w, ok := s.workers.Get().(*worker); ok {
		return w
	}
	return s.newWorker()
}

// randomize lists the tasks of s by their upward ranks with some noise, and leaves them unassigned.
func (w *worker) randomize(rng *rand.Rand, s *model.Schedule) {
	const resolution = 1 << 40 // turns a share of the highest rank into an integer key
	highest := 1.0
	for _, rank := range w.ranks {
		highest = max(highest, rank)
	}

	noise := maxNoise * rng.Float64()
	for _, i := range w.model.Pending {
		key := noise*rng.Float64() - w.ranks[i]/highest
		w.keys[i] = int64(key * resolution)
		s.Machine[i] = model.None
	}
	if s.Mode != nil {
		w.randomizeModes(rng, s)
	}
	w.listByKeys(s)
}

// justify justifies a generated schedule, unless that would make it worse.
func (w *worker) justify(s *model.Schedule) {
	w.spare.CopyFrom(s)
	w.generator.Justify(s)
	if w.Compare(s, &w.spare) > 0 {
		s.CopyFrom(&w.spare)
	}
}

// listByKeys lists the tasks by rising key. It first raises each task's key to the highest key of its parents, so the
// list is topological.
func (w *worker) listByKeys(s *model.Schedule) {
	for _, b := range w.model.Begun {
		w.keys[b.Task] = -model.Horizon
	}
	for _, i := range w.model.Pending {
		for _, e := range w.model.Tasks[i].Parents {
			w.keys[i] = max(w.keys[i], w.keys[e.Task])
		}
	}

	copy(s.List, w.model.Pending)
	w.sorter.Sort(s.List, w.keys)
}
