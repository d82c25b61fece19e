package instance

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/metasched/metasched/schedule/workflow"
)

// tardinessName matches the OR-Library's names, such as wt40.txt, and those of copies, such as "wt40 (1).txt".
var tardinessName = regexp.MustCompile(`^wt([1-9]\d{0,5})(\D.*)?\.txt$`)

// tardinessTasks returns the number of tasks that the name of a file of weighted tardiness gives.
func tardinessTasks(name string) (tasks int, ok bool) {
	match := tardinessName.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	tasks, err := strconv.Atoi(match[1])
	return tasks, err == nil
}

// tardinessParser returns the parser of a file that has, for each problem, the tasks' durations, then their weights and
// then their due times, on any number of lines.
func tardinessParser(tasks int) parser {
	size := 3 * tasks
	return func(text []byte, choice string) (workflow.Problem, error) {
		s := newScanner(text)
		s.skipText()
		count, err := countNumbers(*s)
		switch {
		case err != nil:
			return workflow.Problem{}, err
		case count == 0 || count%size != 0:
			return workflow.Problem{}, fmt.Errorf("the file has %d numbers, want %d for each problem of %d tasks",
				count, size, tasks)
		case count/size > maxProblems:
			return workflow.Problem{}, fmt.Errorf("the file has over %d problems, want at most that", maxProblems)
		}

		k, err := choose(make([]string, count/size), choice)
		if err != nil {
			return workflow.Problem{}, err
		}
		for range k * size {
			s.time()
		}
		return parseTardiness(s, tasks)
	}
}

// countNumbers counts the numbers up to the first line that does not begin with one.
func countNumbers(ahead scanner) (int, error) {
	count := 0
	for ahead.atNumber() {
		count += ahead.wordCount()
		ahead.nextLine()
	}
	if ahead.hasWords() {
		ahead.endProblem(fmt.Sprintf("the text on line %d", ahead.line))
	}
	return count, ahead.err
}

// parseTardiness reads one problem, which has one node. Tasks are named by their numbers, from "1".
func parseTardiness(s *scanner, count int) (workflow.Problem, error) {
	tasks := numberedTasks(count)
	for i := range tasks {
		tasks[i].Duration = s.time()
	}
	for i := range tasks {
		tasks[i].DueWeight = s.number("a weight", 0, maxAmount, false)
	}
	for i := range tasks {
		due := s.time()
		if tasks[i].DueWeight > 0 { // with a due time, 0 would mean 1
			tasks[i].Due = &due
		}
	}

	return workflow.Problem{
		Tasks:     tasks,
		Nodes:     []workflow.Node{{Name: "machine 0"}},
		Objective: workflow.Objective{Makespan: new(0.0)},
	}, s.err
}
