package instance

import (
	"io"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadFlexibleJobShop reads a line "jobs machines", which may have a third number to ignore. For each job there follows
// its number of steps, and for each step its number of choices and so many pairs "machine time". Machines may count from
// 0 or from 1. Tasks and nodes are named as by [ReadJobShop].
func ReadFlexibleJobShop(r io.Reader) (workflow.Problem, error) {
	return read(r, oneOfSeveral(parseFlexibleJobShop), "")
}

func parseFlexibleJobShop(s *scanner) (workflow.Problem, error) {
	sh := newShop(s, 1)
	for job := 0; job < sh.jobs && s.err == nil; job++ {
		steps := s.whole("the number of steps", 0, maxTasks)
		if len(sh.steps)+steps > maxTimes/sh.machines {
			s.fail("steps times machines is over %d, want at most that", maxTimes)
		}
		for k := 0; k < steps && s.err == nil; k++ {
			sh.add(s, step{job: job, times: sh.parseChoices(s)})
		}
		s.endLine("the job's last step")
	}
	return sh.finish(s, 1)
}

// parseChoices reads a step's time on each machine. A machine that is listed twice has the shorter of its times.
func (sh *shop) parseChoices(s *scanner) []time.Duration {
	times := slices.Repeat([]time.Duration{workflow.Never}, sh.machines+1)
	choices := s.whole("the number of choices", 1, maxMachines)
	for k := 0; k < choices && s.err == nil; k++ {
		machine := sh.parseMachine(s)
		times[machine] = min(times[machine], s.time())
	}
	return times
}
