package instance

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadJobShop reads a line "jobs machines", which titles may precede, and then for each job a line with its steps, as pairs
// "machine time". Machines count from 0. The task "2.0" is the first step of the third job, and its Kind is "2".
func ReadJobShop(r io.Reader) (workflow.Problem, error) {
	return read(r, func(text []byte) (workflow.Problem, error) {
		return parseShop(text, 0, func(s *scanner, p *workflow.Problem, job int) {
			for step := 0; s.err == nil && (step == 0 || len(s.words) > 0); step++ {
				t := newStep(job, step)
				if t.Pin = p.Nodes[s.whole("a machine", 0, len(p.Nodes)-1)].Name; len(s.words) == 0 {
					s.fail("the line ends after a machine, want its time")
				}
				t.Duration = s.time()
				p.Tasks = append(p.Tasks, t)
			}
		})
	})
}

// ReadFlexibleJobShop reads a line "jobs machines", which may have a third number to ignore. For each job there follows its number
// of steps, and for each step its number of choices and so many pairs "machine time". Machines count from 1 in the
// file. Tasks are named as by [ReadJobShop]. Steps times machines may be at most 50 million.
func ReadFlexibleJobShop(r io.Reader) (workflow.Problem, error) {
	return read(r, func(text []byte) (workflow.Problem, error) {
		return parseShop(text, 1, func(s *scanner, p *workflow.Problem, job int) {
			machines := len(p.Nodes)
			steps := s.whole("the number of steps", 0, maxItems)
			if len(p.Tasks)+steps > maxTimes/machines {
				s.fail("steps times machines is over %d, want at most that", maxTimes)
			}
			for step := 0; step < steps && s.err == nil; step++ {
				t := newStep(job, step)
				t.Times = slices.Repeat([]time.Duration{workflow.Never}, machines)
				for choices := s.whole("the number of choices", 1, maxItems); choices > 0 && s.err == nil; choices-- {
					j := s.whole("a machine", 1, machines) - 1
					t.Times[j] = min(t.Times[j], s.time())
				}
				p.Tasks = append(p.Tasks, t)
			}
			s.endLine("the job's last step")
		})
	})
}

func parseShop(text []byte, firstMachine int, parseJob func(*scanner, *workflow.Problem, int)) (p workflow.Problem, err error) {
	s := newScanner(text)
	s.skipText()
	jobs, machines := s.whole("the number of jobs", 0, maxItems), s.whole("the number of machines", 1, maxMachines)
	if firstMachine == 1 && len(s.words) == 1 {
		s.words = nil
	}
	s.endLine("the numbers of jobs and machines")
	for j := range machines {
		p.Nodes = append(p.Nodes, workflow.Node{Name: "machine " + strconv.Itoa(j+firstMachine)})
	}
	for job := 0; job < jobs && s.err == nil; job++ {
		parseJob(s, &p, job)
	}
	if s.nextLine() {
		s.fail("%.40q follows the last of the %d jobs, want the end of the file", s.words[0], jobs)
	}
	return p, s.err
}

func newStep(job, step int) workflow.Task {
	t := workflow.Task{Name: fmt.Sprintf("%d.%d", job, step), Kind: strconv.Itoa(job)}
	if step > 0 {
		t.After = []workflow.Dependency{{Task: fmt.Sprintf("%d.%d", job, step-1)}}
	}
	return t
}
