package instance

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadPSPLIB reads a project, with one mode or with several, as PSPLIB and MMLIB have them. The problem has no nodes.
// It has the shared resources "R1", "R2" and so on, and for the nonrenewable resources the budgets "N1", "N2" and so
// on. Tasks are named by their numbers, from "1", and the two dummies are among them. A job with several modes has
// them as its Modes, in the file's order. The project's due date is left out, since these instances ask for the
// shortest makespan.
func ReadPSPLIB(r io.Reader) (workflow.Problem, error) { return read(r, parsePSPLIB) }

func parsePSPLIB(text []byte) (workflow.Problem, error) {
	s := newScanner(text)
	jobs := s.setting("jobs", "the number of jobs", maxItems)
	renewable := s.setting("-renewable", "the number of renewable resources", maxItems)
	nonrenewable := s.setting("-nonrenewable", "the number of nonrenewable resources", maxItems)
	s.refuseDoublyConstrained()
	resources := slices.Concat(resourceNames("R", renewable), resourceNames("N", nonrenewable))

	s.section("PRECEDENCE RELATIONS")
	parents, modeCounts := parsePrecedences(s, jobs)

	var p workflow.Problem
	s.section("REQUESTS/DURATIONS")
	for job := 1; job <= jobs && s.err == nil; job++ {
		s.whole("the job's number", job, job)
		t := workflow.Task{Name: strconv.Itoa(job), After: parents[job]}
		modes := parseModes(s, modeCounts[job], resources)
		if len(modes) == 1 {
			t.Duration = modes[0].Duration
			t.Demand = modes[0].Demand
		} else {
			t.Modes = modes
		}
		p.Tasks = append(p.Tasks, t)
	}

	s.section("RESOURCEAVAILABILITIES")
	capacities := s.amounts("a capacity", resources)
	p.Shared = pick(capacities, resources[:renewable])
	if nonrenewable > 0 {
		p.Budgets = pick(capacities, resources[renewable:])
	}
	return p, s.err
}

// refuseDoublyConstrained fails if the next line gives a number of doubly constrained resources above 0. A file may
// lack that line.
func (s *scanner) refuseDoublyConstrained() {
	ahead := *s
	ahead.nextLine()
	if strings.HasPrefix(strings.ToUpper(strings.Join(ahead.words, "")), "-DOUBLY") {
		s.setting("-doubly", "the number of doubly constrained resources", 0)
	}
}

// resourceNames numbers some resources from 1.
func resourceNames(prefix string, count int) []string {
	names := make([]string, count)
	for r := range names {
		names[r] = prefix + strconv.Itoa(r+1)
	}
	return names
}

// pick returns the amount of each of some resources, even if that is 0.
func pick(amounts map[string]int64, resources []string) map[string]int64 {
	picked := map[string]int64{}
	for _, resource := range resources {
		picked[resource] = amounts[resource]
	}
	return picked
}

// parsePrecedences reads each job's successors. It returns each job's parents and its count of modes, by its number.
func parsePrecedences(s *scanner, jobs int) (parents map[int][]workflow.Dependency, modeCounts map[int]int) {
	parents = map[int][]workflow.Dependency{}
	modeCounts = map[int]int{}
	for job := 1; job <= jobs && s.err == nil; job++ {
		s.whole("the job's number", job, job)
		modeCounts[job] = s.whole("the number of modes", 1, maxItems)
		successors := s.whole("the number of successors", 0, jobs)
		for k := 0; k < successors && s.err == nil; k++ {
			child := s.whole("a successor", 1, jobs)
			parents[child] = append(parents[child], workflow.Dependency{Task: strconv.Itoa(job)})
		}
		s.endLine("the job's successors")
	}
	return parents, modeCounts
}

// parseModes reads a job's modes, each of which has a line. Only the first line has the job's number.
func parseModes(s *scanner, count int, resources []string) []workflow.Mode {
	var modes []workflow.Mode
	for number := 1; number <= count && s.err == nil; number++ {
		s.whole("the mode", number, number)
		duration := s.time()
		modes = append(modes, workflow.Mode{Duration: duration, Demand: s.amounts("a demand", resources)})
	}
	return modes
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
	s.words = []string{strings.TrimRight(value, "RNDrnd")} // a letter for the type of resource may follow
	return s.whole(what, 0, most)
}

// section goes to the first numbers under a heading.
func (s *scanner) section(heading string) {
	s.find(heading)
	s.skipText()
}

// amounts reads the rest of a line, which has an amount for each resource. It leaves out the amounts that are 0.
func (s *scanner) amounts(what string, resources []string) map[string]int64 {
	amounts := map[string]int64{}
	if len(s.words) != len(resources) {
		s.fail("there are %d amounts, want %s for each of the %d resources", len(s.words), what, len(resources))
		return amounts
	}
	for _, resource := range resources {
		if amount := s.amount(what); amount > 0 {
			amounts[resource] = amount
		}
	}
	return amounts
}
