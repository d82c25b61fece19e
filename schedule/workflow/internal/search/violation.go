package search

import (
	"sync"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A violationCache remembers the violations of the latest vectors. Solvers ask for a violation just after the cost or
// a local search has generated the same schedule, and would otherwise pay for it twice.
type violationCache [64]struct {
	sync.Mutex
	hash      uint64 // never 0 once it is set
	violation float64
}

// hashOf mixes a vector into a number that is not 0.
func hashOf(x []int) uint64 {
	const odd = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	hash := uint64(len(x))
	for _, value := range x {
		hash = (hash ^ uint64(value)) * odd
		hash ^= hash >> 32
	}
	return max(hash, 1)
}

// noteViolation remembers the violation of a vector, given the schedule that it decodes to.
func (s *Space) noteViolation(x []int, decoded *model.Schedule) {
	if !s.model.MayViolate() {
		return
	}
	hash := hashOf(x)
	entry := &s.violations[hash%uint64(len(s.violations))]
	entry.Lock()
	defer entry.Unlock()
	entry.hash = hash
	entry.violation = decoded.Violation
}

// violation returns the violation of a vector, in seconds.
func (s *Space) violation(x []int) float64 {
	hash := hashOf(x)
	entry := &s.violations[hash%uint64(len(s.violations))]
	entry.Lock()
	known := entry.hash == hash
	violation := entry.violation
	entry.Unlock()

	if !known {
		w := s.borrow()
		defer s.workers.Put(w)
		violation = w.decode(x).Violation
	}
	return violation / timing.Second
}
