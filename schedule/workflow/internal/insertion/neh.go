package insertion

import (
	"cmp"
	"slices"
)

// maxWork bounds the operations that NEH times, which otherwise grow with the jobs times the tasks.
const maxWork = 2e7

// reach returns how many jobs an inserted one may go ahead of. That is all, unless the shop is very large.
func (s *Shop) reach() int { return max(maxWork/len(s.model.Pending), 1) }

// NEH inserts the jobs one by one, the longest first, each at its best place.
func (s *Shop) NEH() *Order {
	work := make([]float64, len(s.jobs))
	for job, operations := range s.jobs {
		for _, op := range operations {
			work[job] -= float64(op.time)
		}
	}
	o := s.newOrder()
	for _, job := range sortedBy(work) {
		o.insertBest(job, s.reach())
	}
	return o
}

// sortedBy returns the jobs by rising key.
func sortedBy(keys []float64) []int {
	jobs := make([]int, len(keys))
	for job := range jobs {
		jobs[job] = job
	}
	slices.SortStableFunc(jobs, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	return jobs
}
