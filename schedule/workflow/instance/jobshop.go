package instance

import (
	"fmt"
	"io"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadJobShop reads a line "jobs machines", which titles may precede, and then for each job a line with its steps, as
// pairs "machine time". It also reads Taillard's layout, which has a table of times and one of machines, with or
// without his headings.
// Machines may count from 0 or from 1, and the node "machine 3" is the one that the file calls 3.
//
// The task "2.0" is the first step of the third job, and its Kind is "2". For a file of several shops, use [ReadFile].
func ReadJobShop(r io.Reader) (workflow.Problem, error) {
	return read(r, oneOfSeveral(parseJobShop), "")
}

func parseJobShop(s *scanner) (workflow.Problem, error) {
	if hasTaillardHeading(*s) || hasBareJobTables(*s) {
		return parseTaillard(s)
	}
	return parsePairs(s).finish(s, 0)
}

// parsePairs reads a shop in the OR-Library's layout, where a job is a line of pairs "machine time".
func parsePairs(s *scanner) *shop {
	sh := newShop(s, 0)
	for job := 0; job < sh.jobs && s.err == nil; job++ {
		sh.parsePair(s, job)
		for s.hasWords() && s.err == nil {
			sh.parsePair(s, job)
		}
	}
	return sh
}

func (sh *shop) parsePair(s *scanner, job int) {
	machine := sh.parseMachine(s)
	if !s.hasWords() {
		s.fail("the line ends after a machine, want its time")
	}
	sh.add(s, step{job: job, machine: machine, duration: s.time()})
}

// parseAnyShop reads a shop whose file's name does not give its layout. Since a table of other numbers could pass for
// pairs "machine time", it accepts those only if each job visits each machine once.
func parseAnyShop(s *scanner) (workflow.Problem, error) {
	if hasTaillardHeading(*s) || hasBareJobTables(*s) {
		return parseTaillard(s)
	}

	start := *s
	sh := parsePairs(s)
	if s.err == nil && !sh.visitsEachMachineOnce() {
		s.fail("the jobs do not visit each machine once, want a name that ends in .jsp for such a shop")
	}
	if s.err == nil {
		return sh.finish(s, 0)
	}

	p, err := parseFlexibleJobShop(&start)
	if err != nil {
		return p, fmt.Errorf("as a job shop, %w; as a flexible job shop, %w", s.err, err)
	}
	return p, nil
}

// visitsEachMachineOnce reports whether every job has exactly one step on every machine.
func (sh *shop) visitsEachMachineOnce() bool {
	if int64(len(sh.steps)) != int64(sh.jobs)*int64(sh.machines) {
		return false
	}
	visits := make([]int, sh.machines+1)
	for _, st := range sh.steps {
		if visits[st.machine] != st.job { // one by each earlier job
			return false
		}
		visits[st.machine]++
	}
	return true
}
