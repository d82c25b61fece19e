package instance

import (
	"bytes"
	"io"
	"slices"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadPSPLIB reads a project, with one mode or with several, as PSPLIB and MMLIB have them. The problem has no nodes.
// It has the shared resources "R1", "R2" and so on, and for the nonrenewable resources the budgets "N1", "N2" and so
// on. Tasks are named by their numbers, from "1", and the two dummies are among them. A job with several modes has
// them as its Modes, in the file's order. The project's due date is left out, since these instances ask for the
// shortest makespan.
func ReadPSPLIB(r io.Reader) (workflow.Problem, error) { return read(r, onlyOne(parsePSPLIB), "") }

func parsePSPLIB(text []byte) (workflow.Problem, error) {
	s := newScanner(text)
	jobs := s.setting("jobs", "the number of jobs", maxTasks)
	renewable := s.setting("- renewable", "the number of renewable resources", maxResources)
	nonrenewable := s.setting("- nonrenewable", "the number of nonrenewable resources", maxResources-renewable)
	s.refuseDoublyConstrained()
	resources := slices.Concat(resourceNames("R", renewable), resourceNames("N", nonrenewable))
	p := newProject(s, jobs, resources)

	s.section("PRECEDENCE RELATIONS")
	modeCounts := p.parsePrecedences(s)

	s.section("REQUESTS/DURATIONS")
	p.parseRequests(s, modeCounts)

	s.section("RESOURCE AVAILABILITIES")
	capacities := p.parseLineOfAmounts(s, "a capacity")
	s.endProblem("the capacities")

	problem := workflow.Problem{Tasks: p.tasks, Shared: pick(capacities, resources[:renewable])}
	if nonrenewable > 0 {
		problem.Budgets = pick(capacities, resources[renewable:])
	}
	return problem, s.err
}

// refuseDoublyConstrained fails if the next line gives a number of doubly constrained resources above 0. A file may
// lack that line.
func (s *scanner) refuseDoublyConstrained() {
	const label = "- doubly"
	ahead := *s
	ahead.nextLine()
	if ahead.hasLabel(label) {
		s.setting(label, "the number of doubly constrained resources", 0)
	}
}

// parsePrecedences reads each job's successors, and returns each job's count of modes.
func (p *project) parsePrecedences(s *scanner) []int {
	modeCounts := make([]int, len(p.tasks))
	for i := 0; i < len(p.tasks) && s.err == nil; i++ {
		s.whole("the job's number", i+1, i+1)
		modeCounts[i] = s.whole("the number of modes", 1, maxTasks)
		p.countModes(s, modeCounts[i]-1) // each job's first mode is counted already
		p.parseSuccessors(s, i)
	}
	return modeCounts
}

// parseRequests reads each job's durations and demands.
func (p *project) parseRequests(s *scanner, modeCounts []int) {
	for i := 0; i < len(p.tasks) && s.err == nil; i++ {
		s.whole("the job's number", i+1, i+1)
		modes := p.parseModes(s, modeCounts[i])
		t := &p.tasks[i]
		if len(modes) == 1 {
			t.Duration = modes[0].Duration
			t.Demand = modes[0].Demand
		} else {
			t.Modes = modes
		}
	}
}

// parseModes reads a job's modes, each of which has a line. Only the first line has the job's number.
func (p *project) parseModes(s *scanner, count int) []workflow.Mode {
	var modes []workflow.Mode
	for number := 1; number <= count && s.err == nil; number++ {
		s.whole("the mode", number, number)
		duration := s.time()
		modes = append(modes, workflow.Mode{Duration: duration, Demand: p.parseLineOfAmounts(s, "a demand")})
	}
	return modes
}

// parseLineOfAmounts reads the rest of a line, which has an amount for each resource.
func (p *project) parseLineOfAmounts(s *scanner, what string) map[string]int64 {
	if count := s.wordCount(); count != len(p.resources) {
		s.fail("there are %d amounts, want %s for each of the %d resources", count, what, len(p.resources))
	}
	return p.parseAmounts(s, what)
}

// find goes to the next line that begins with a label.
func (s *scanner) find(label string) {
	s.nextLine()
	for s.hasWords() && !s.hasLabel(label) {
		s.nextLine()
	}
	if !s.hasWords() {
		s.fail("the file ends, want a line that begins with %q", label)
	}
}

// setting returns the number after the colon of a labelled line.
func (s *scanner) setting(label, what string, most int) int {
	s.find(label)
	_, value, _ := bytes.Cut(s.words, []byte(":"))
	s.words = bytes.TrimSpace(bytes.TrimRight(value, "RNDrnd")) // a letter for the type of resource may follow
	if !s.hasWords() {
		s.fail("the line has no number after a colon, want %s", what)
	}
	number := s.whole(what, 0, most)
	s.endLine(what)
	return number
}

// section goes to the first numbers under a heading.
func (s *scanner) section(heading string) {
	s.find(heading)
	s.skipText()
}
