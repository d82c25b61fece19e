package instance

import (
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// taillardExtras is how many seeds and bounds may follow the numbers of jobs and machines.
const taillardExtras = 4

// The headings of Taillard's tables.
const (
	jobTimesHeading  = "times"
	machinesHeading  = "machines"
	flowTimesHeading = "processing times"
)

// atTaillardTitle reports whether the current line is the one with which Taillard begins a shop.
func (s *scanner) atTaillardTitle() bool {
	return s.hasLabel("nb of jobs") || s.hasLabel("number of jobs")
}

// hasTaillardHeading reports whether one of Taillard's headings follows a shop's first line of numbers.
func hasTaillardHeading(ahead scanner) bool {
	ahead.skipText()
	ahead.nextLine()
	return ahead.hasLabel(jobTimesHeading) || ahead.hasLabel(flowTimesHeading)
}

// hasBareJobTables reports whether a shop has two rows for each job, each with a number for each machine. So it is
// in Taillard's layout without his headings, as it is often passed on.
func hasBareJobTables(ahead scanner) bool {
	sh := newTaillardShop(&ahead)
	for row := 0; row < 2*sh.jobs && ahead.err == nil; row++ {
		ahead.nextRow(sh.machines, "")
	}
	return sh.jobs > 0 && ahead.err == nil
}

// parseTaillard reads a flow shop if the heading of its table says so, and otherwise a job shop.
func parseTaillard(s *scanner) (workflow.Problem, error) {
	sh := newTaillardShop(s)
	ahead := *s
	ahead.nextLine()
	if ahead.hasLabel(flowTimesHeading) {
		sh.parseFlowTable(s)
	} else {
		sh.parseJobTables(s, ahead.hasLabel(jobTimesHeading))
	}
	return sh.finish(s, 0)
}

// parseFlowShop reads a flow shop in Taillard's layout, with or without his lines of text, or in the OR-Library's.
func parseFlowShop(s *scanner) (workflow.Problem, error) {
	if hasTaillardHeading(*s) {
		return parseTaillard(s)
	}
	if hasFlowPairs(*s) {
		return parsePairs(s).finish(s, 0)
	}
	sh := newTaillardShop(s)
	sh.parseFlowTable(s)
	return sh.finish(s, 0)
}

// hasFlowPairs reports whether a flow shop's first row is a pair "machine time" for each machine in turn.
func hasFlowPairs(ahead scanner) bool {
	sh := newShop(&ahead, 0)
	first := ahead.whole("a machine", 0, 1)
	ahead.time()
	for machine := first + 1; machine < first+sh.machines && ahead.err == nil; machine++ {
		ahead.whole("a machine", machine, machine)
		ahead.time()
	}
	return ahead.err == nil && !ahead.hasWords()
}

// newTaillardShop reads the size of a shop in which every job has a step for every machine.
func newTaillardShop(s *scanner) *shop {
	sh := newShop(s, taillardExtras)
	if sh.jobs > maxTasks/sh.machines {
		s.fail("the shop has over %d steps, want at most that", maxTasks)
	}
	return sh
}

// parseJobTables reads a row of times for each job, and then a row of machines for each job.
func (sh *shop) parseJobTables(s *scanner, hasHeadings bool) {
	for job := 0; job < sh.jobs && s.err == nil; job++ {
		s.nextRow(sh.machines, "a time for each machine")
		for s.hasWords() && s.err == nil {
			sh.add(s, step{job: job, duration: s.time()})
		}
	}

	if hasHeadings {
		s.nextLine()
		if !s.hasLabel(machinesHeading) {
			s.fail("%.40q follows the times of the %d jobs, want \"Machines\"", s.word(), sh.jobs)
		}
	}
	for i := 0; i < len(sh.steps) && s.err == nil; i++ {
		if i%sh.machines == 0 {
			s.nextRow(sh.machines, "a machine for each step")
		}
		sh.steps[i].machine = sh.parseMachine(s)
	}
}

// parseFlowTable reads a row of times for each machine.
func (sh *shop) parseFlowTable(s *scanner) {
	var times []time.Duration
	for machine := 0; machine < sh.machines && s.err == nil; machine++ {
		s.nextRow(sh.jobs, "a time for each job")
		for s.hasWords() && s.err == nil {
			times = append(times, s.time())
		}
	}

	ahead := *s
	ahead.nextLine()
	if ahead.hasLabel(machinesHeading) {
		s.fail("a table of machines follows, as in an open shop, want a job shop or a flow shop")
	}
	for job := 0; job < sh.jobs && s.err == nil; job++ {
		for machine := range sh.machines {
			sh.add(s, step{job: job, machine: machine, duration: times[machine*sh.jobs+job]})
		}
	}
}

// nextRow goes to the next row of a table, and checks its length. A row has to be one line, or a table that lies on its
// side would pass.
func (s *scanner) nextRow(length int, what string) {
	s.skipText()
	count := s.wordCount()
	switch count {
	case length:
	case 0:
		s.fail("the file ends, want a row with %s", what)
	default:
		s.fail("the row has %d numbers, want %d: %s", count, length, what)
	}
}
