package slurmsim

import (
	"slices"
	"time"
)

// An allocation is a job that holds its nodes, though some may still be booting.
type allocation struct {
	nodes      []*node
	cores      int // on each node
	start, end time.Duration
}

func (s *simulation) endJobs() {
	ended := func(a allocation) bool { return a.end <= s.now }
	for _, a := range s.running {
		if ended(a) {
			for _, n := range a.nodes {
				n.allocated -= a.cores
				n.idleSince = s.now
			}
		}
	}
	s.running = slices.DeleteFunc(s.running, ended)
}

func (s *simulation) startJobs() {
	stillPending := s.pending[:0]
	for _, job := range s.pending {
		if nodes := s.chooseNodes(job); nodes != nil {
			s.allocate(job, nodes)
		} else {
			stillPending = append(stillPending, job)
		}
	}
	s.pending = stillPending
}

// chooseNodes returns nil if the job does not fit.
func (s *simulation) chooseNodes(job Job) []*node {
	var chosen []*node
	for _, preferred := range [][]powerState{{up, booting}, {off}} {
		for _, n := range s.nodes {
			if slices.Contains(preferred, n.power) && n.allocated+job.Cores <= CoresPerNode {
				chosen = append(chosen, n)
			}
			if len(chosen) == job.Nodes {
				return chosen
			}
		}
	}
	return nil
}

func (s *simulation) allocate(job Job, nodes []*node) {
	start := s.now
	for _, n := range nodes {
		n.allocated += job.Cores
		s.powerUp(n)
		if n.power == booting {
			start = max(start, n.until)
		}
	}
	s.running = append(s.running, allocation{nodes: nodes, cores: job.Cores, start: start, end: start + job.Duration})
	if job.Submit >= s.warmUp {
		s.waited += start - job.Submit
	}
}
