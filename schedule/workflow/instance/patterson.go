package instance

import (
	"fmt"

	"github.com/metasched/metasched/schedule/workflow"
)

// parsePatterson reads a line "jobs resources", and the resources' capacities. Each job then begins a line, with its
// duration, its demands, its number of successors and their numbers. Tasks and resources are named as by [ReadPSPLIB].
func parsePatterson(text []byte) (workflow.Problem, error) {
	s := newScanner(text)
	s.skipText()
	jobs := s.whole("the number of jobs", 0, maxTasks)
	resources := resourceNames("R", s.whole("the number of resources", 0, maxResources))
	s.endLine("the numbers of jobs and resources")

	p := newProject(s, jobs, resources)
	capacities := p.parseAmounts(s, "a capacity")
	s.endLine("the capacities")

	for i := 0; i < len(p.tasks) && s.err == nil; i++ {
		p.tasks[i].Duration = s.time()
		p.tasks[i].Demand = p.parseAmounts(s, "a demand")
		p.parseSuccessors(s, i)
	}
	s.endProblem(fmt.Sprintf("the last of the %d jobs", jobs))
	return workflow.Problem{Tasks: p.tasks, Shared: pick(capacities, resources)}, s.err
}
