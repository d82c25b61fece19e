package instance

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadJobShop reads a line "jobs machines", which titles may precede, and then for each job a line with its steps, as
// pairs "machine time". Machines count from 0. The task "2.0" is the first step of the third job, and its Kind is "2".
func ReadJobShop(r io.Reader) (workflow.Problem, error) {
	format := shopFormat{firstMachine: 0, parseJob: parseJob}
	return read(r, format.parse)
}

// ReadFlexibleJobShop reads a line "jobs machines", which may have a third number to ignore. For each job there follows
// its number of steps, and for each step its number of choices and so many pairs "machine time". Machines count from 1
// in the file. Tasks are named as by [ReadJobShop]. Steps times machines may be at most 50 million.
func ReadFlexibleJobShop(r io.Reader) (workflow.Problem, error) {
	format := shopFormat{firstMachine: 1, allowsThirdNumber: true, parseJob: parseFlexibleJob}
	return read(r, format.parse)
}

// A shopFormat holds what differs between the files of job shops and of flexible job shops.
type shopFormat struct {
	firstMachine      int  // the number that machines count from
	allowsThirdNumber bool // after the numbers of jobs and machines
	parseJob          func(s *scanner, p *workflow.Problem, job int)
}

func (f shopFormat) parse(text []byte) (workflow.Problem, error) {
	s := newScanner(text)
	s.skipText()
	jobs := s.whole("the number of jobs", 0, maxItems)
	machines := s.whole("the number of machines", 1, maxMachines)
	if f.allowsThirdNumber && len(s.words) == 1 {
		s.words = nil
	}
	s.endLine("the numbers of jobs and machines")

	var p workflow.Problem
	for j := range machines {
		p.Nodes = append(p.Nodes, workflow.Node{Name: "machine " + strconv.Itoa(j+f.firstMachine)})
	}
	for job := 0; job < jobs && s.err == nil; job++ {
		f.parseJob(s, &p, job)
	}

	s.nextLine()
	if s.hasWords() {
		s.fail("%.40q follows the last of the %d jobs, want the end of the file", s.words[0], jobs)
	}
	return p, s.err
}

// parseJob adds the steps of one job of a job shop, which fill a line.
func parseJob(s *scanner, p *workflow.Problem, job int) {
	for step := 0; s.err == nil; step++ {
		j := s.whole("a machine", 0, len(p.Nodes)-1)
		if !s.hasWords() {
			s.fail("the line ends after a machine, want its time")
		}

		t := newStep(job, step)
		t.Pin = p.Nodes[j].Name
		t.Duration = s.time()
		p.Tasks = append(p.Tasks, t)
		if !s.hasWords() {
			return
		}
	}
}

// parseFlexibleJob adds the steps of one job of a flexible job shop.
func parseFlexibleJob(s *scanner, p *workflow.Problem, job int) {
	machines := len(p.Nodes)
	steps := s.whole("the number of steps", 0, maxItems)
	if len(p.Tasks)+steps > maxTimes/machines {
		s.fail("steps times machines is over %d, want at most that", maxTimes)
	}

	for step := 0; step < steps && s.err == nil; step++ {
		t := newStep(job, step)
		t.Times = slices.Repeat([]time.Duration{workflow.Never}, machines)
		choices := s.whole("the number of choices", 1, maxItems)
		for k := 0; k < choices && s.err == nil; k++ {
			j := s.whole("a machine", 1, machines) - 1
			t.Times[j] = min(t.Times[j], s.time())
		}
		p.Tasks = append(p.Tasks, t)
	}
	s.endLine("the job's last step")
}

// newStep returns the task for a step of a job, which waits for the step before it.
func newStep(job, step int) workflow.Task {
	t := workflow.Task{Name: fmt.Sprintf("%d.%d", job, step), Kind: strconv.Itoa(job)}
	if step > 0 {
		t.After = []workflow.Dependency{{Task: fmt.Sprintf("%d.%d", job, step-1)}}
	}
	return t
}
