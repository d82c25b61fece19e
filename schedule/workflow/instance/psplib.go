package instance

import (
	"io"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadPSPLIB reads a single-mode project. The problem has no nodes, and the shared resources "R1", "R2" and so on.
// Tasks are named by their numbers, from "1", and the two dummies are among them. The project's due date is left out,
// since these instances ask for the shortest makespan.
func ReadPSPLIB(r io.Reader) (workflow.Problem, error) { return read(r, parsePSPLIB) }

func parsePSPLIB(text []byte) (workflow.Problem, error) {
	s := newScanner(text)
	jobs := s.setting("jobs", "the number of jobs", maxItems)
	resources := s.setting("-renewable", "the number of renewable resources", maxItems)
	s.setting("-nonrenewable", "the number of nonrenewable resources", 0)

	s.section("PRECEDENCE RELATIONS")
	parents := parsePrecedences(s, jobs)

	var p workflow.Problem
	s.section("REQUESTS/DURATIONS")
	for job := 1; job <= jobs && s.err == nil; job++ {
		s.whole("the job's number", job, job)
		s.whole("the mode", 1, 1)
		t := workflow.Task{Name: strconv.Itoa(job), After: parents[job]}
		t.Duration = s.time()
		t.Demand = s.amounts("a demand", resources)
		p.Tasks = append(p.Tasks, t)
	}

	s.section("RESOURCEAVAILABILITIES")
	p.Shared = s.amounts("a capacity", resources)
	return p, s.err
}

// parsePrecedences reads each job's successors, and returns each job's parents, by its number.
func parsePrecedences(s *scanner, jobs int) map[int][]workflow.Dependency {
	parents := map[int][]workflow.Dependency{}
	for job := 1; job <= jobs && s.err == nil; job++ {
		s.whole("the job's number", job, job)
		s.whole("the number of modes", 1, 1)
		successors := s.whole("the number of successors", 0, jobs)
		for k := 0; k < successors && s.err == nil; k++ {
			child := s.whole("a successor", 1, jobs)
			parents[child] = append(parents[child], workflow.Dependency{Task: strconv.Itoa(job)})
		}
		s.endLine("the job's successors")
	}
	return parents
}

// find goes to the next line that begins with a label, whatever its spaces and case. It returns the line without its
// spaces.
func (s *scanner) find(label string) string {
	prefix := strings.ToUpper(strings.ReplaceAll(label, " ", ""))
	for s.nextLine(); s.hasWords(); s.nextLine() {
		if line := strings.Join(s.words, ""); strings.HasPrefix(strings.ToUpper(line), prefix) {
			return line
		}
	}
	s.fail("the file ends, want a line that begins with %q", label)
	return ""
}

// setting returns the number after the colon of a labelled line.
func (s *scanner) setting(label, what string, most int) int {
	_, value, _ := strings.Cut(s.find(label), ":")
	s.words = []string{strings.TrimRight(value, "RNrn")} // a letter for the type of resource may follow
	return s.whole(what, 0, most)
}

// section goes to the first numbers under a heading.
func (s *scanner) section(heading string) {
	s.find(heading)
	s.skipText()
}

// amounts reads the rest of a line, which has an amount for each resource.
func (s *scanner) amounts(what string, resources int) map[string]int64 {
	if len(s.words) != resources {
		s.fail("there are %d amounts, want %s for each of the %d resources", len(s.words), what, resources)
	}
	amounts := map[string]int64{}
	for r := 1; r <= resources && s.err == nil; r++ {
		if amount := s.amount(what); amount > 0 {
			amounts["R"+strconv.Itoa(r)] = amount
		}
	}
	return amounts
}
