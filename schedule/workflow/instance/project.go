package instance

import (
	"strconv"

	"github.com/metasched/metasched/schedule/workflow"
)

// A project collects what a file says of tasks that share resources.
type project struct {
	tasks     []workflow.Task
	resources []string

	modes, dependencies int // so far
}

// newProject returns a project with the number of jobs that its file claims. It makes none if they are past the limits,
// or if the rest of the text is too short for them.
func newProject(s *scanner, jobs int, resources []string) *project {
	const leastJobBytes = len("0 0")
	p := &project{resources: resources}
	p.countModes(s, jobs)
	if jobs > len(s.rest)/leastJobBytes {
		s.fail("the file ends too soon for %d jobs, want a line for each", jobs)
	}
	if s.err == nil {
		p.tasks = numberedTasks(jobs)
	}
	return p
}

// countModes adds to the number of modes, and checks it against the limits.
func (p *project) countModes(s *scanner, count int) {
	p.modes += count
	if p.modes > maxTasks {
		s.fail("the project has over %d modes, want at most that", maxTasks)
	}
	if int64(p.modes)*int64(len(p.resources)) > maxDemands {
		s.fail("modes times resources is over %d, want at most that", maxDemands)
	}
}

// parseSuccessors reads how many successors task i has, and then their numbers, which may take several lines.
func (p *project) parseSuccessors(s *scanner, i int) {
	count := s.whole("the number of successors", 0, len(p.tasks))
	p.dependencies += count
	if p.dependencies > maxDependencies {
		s.fail("the project has over %d dependencies, want at most that", maxDependencies)
	}
	for k := 0; k < count && s.err == nil; k++ {
		child := &p.tasks[s.whole("a successor", 1, len(p.tasks))-1]
		child.After = append(child.After, workflow.Dependency{Task: p.tasks[i].Name})
	}
	s.endLine("the job's successors")
}

// parseAmounts reads an amount for each resource. It leaves out the amounts that are 0.
func (p *project) parseAmounts(s *scanner, what string) map[string]int64 {
	amounts := map[string]int64{}
	for _, resource := range p.resources {
		if amount := s.amount(what); amount > 0 {
			amounts[resource] = amount
		}
	}
	return amounts
}

// numberedTasks returns tasks that are named by their numbers, from "1".
func numberedTasks(count int) []workflow.Task {
	tasks := make([]workflow.Task, count)
	for i := range tasks {
		tasks[i].Name = strconv.Itoa(i + 1)
	}
	return tasks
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
