package instance

import (
	"fmt"
	"strconv"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// A shop collects what a file says of a job shop, a flow shop or a flexible job shop. It grows only as steps are read,
// and the tasks, which are far larger, are made once the whole shop has proved valid.
type shop struct {
	jobs, machines int
	steps          []step // job by job

	// Files count machines from 0 or from 1. These are the last lines that name machine 0 and the machine whose number
	// is the count of machines, or 0 for no such line.
	lineFrom0, lineFrom1 int
}

// A step has either a machine and a duration, or times. Machines have the file's numbers.
type step struct {
	job, machine int
	duration     time.Duration
	times        []time.Duration // by machine, from 0 to the count of machines
}

// newShop reads the numbers of jobs and machines, which titles may precede. Up to ignored further words may follow them.
func newShop(s *scanner, ignored int) *shop {
	var sh shop
	s.skipText()
	sh.jobs = s.whole("the number of jobs", 0, maxTasks)
	if !s.hasWords() {
		s.fail("the line ends after the number of jobs, want the number of machines")
	}
	sh.machines = s.whole("the number of machines", 1, maxMachines)
	if s.wordCount() <= ignored {
		s.words = nil
	}
	s.endLine("the numbers of jobs and machines")
	return &sh
}

// add appends a step.
func (sh *shop) add(s *scanner, st step) {
	if len(sh.steps) == maxTasks {
		s.fail("the shop has over %d steps, want at most that", maxTasks)
		return
	}
	sh.steps = append(sh.steps, st)
}

// parseMachine reads a machine's number.
func (sh *shop) parseMachine(s *scanner) int {
	machine := s.whole("a machine", 0, sh.machines)
	switch machine {
	case 0:
		sh.lineFrom0 = s.line
	case sh.machines:
		sh.lineFrom1 = s.line
	}
	if sh.lineFrom0 > 0 && sh.lineFrom1 > 0 {
		s.fail("there is a machine 0 on line %d and a machine %d on line %d, want machines from 0 to %d or from 1 to %d",
			sh.lineFrom0, sh.machines, sh.lineFrom1, sh.machines-1, sh.machines)
	}
	return machine
}

// firstMachine returns the number that the file's machines count from. If the file does not show it, the choice only
// names a machine that no step uses.
func (sh *shop) firstMachine(usual int) int {
	switch {
	case sh.lineFrom0 > 0:
		return 0
	case sh.lineFrom1 > 0:
		return 1
	}
	return usual
}

// finish checks that the shop's text has ended, and returns its problem. The format usually counts machines from
// usualFirst.
func (sh *shop) finish(s *scanner, usualFirst int) (workflow.Problem, error) {
	s.endProblem(fmt.Sprintf("the last of the %d jobs", sh.jobs))
	if s.err != nil {
		return workflow.Problem{}, s.err
	}

	first := sh.firstMachine(usualFirst)
	nodes := make([]workflow.Node, sh.machines)
	for j := range nodes {
		nodes[j].Name = "machine " + strconv.Itoa(first+j)
	}

	tasks := make([]workflow.Task, len(sh.steps))
	jobStart := 0
	for i, st := range sh.steps {
		t := &tasks[i]
		if i > 0 && st.job == sh.steps[i-1].job {
			t.Kind = tasks[i-1].Kind
			t.After = []workflow.Dependency{{Task: tasks[i-1].Name}}
		} else {
			t.Kind = strconv.Itoa(st.job)
			jobStart = i
		}
		t.Name = t.Kind + "." + strconv.Itoa(i-jobStart)

		if st.times != nil {
			t.Times = st.times[first : first+sh.machines]
		} else {
			t.Pin = nodes[st.machine-first].Name
			t.Duration = st.duration
		}
	}
	return workflow.Problem{Nodes: nodes, Tasks: tasks}, nil
}
