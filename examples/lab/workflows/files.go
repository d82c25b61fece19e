package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/examples/lab/internal/bestknown"
	"github.com/metasched/metasched/schedule/workflow"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

// A benchmark is a problem with its best known objective.
type benchmark struct {
	name    string
	problem workflow.Problem
	best    float64
}

// The OR-Library keeps its problems of weighted tardiness in one file, and their best known values in another.
const tardinessFile, tardinessBestFile = "wt100.txt", "wtbest100b.txt"

// readSet reads a file, or the files of a folder apart from the OR-Library's.
func readSet(path string, table bestknown.Table) ([]benchmark, error) {
	if filepath.Base(path) == tardinessFile {
		return readTardiness(path)
	}
	paths := []string{path}
	if filepath.Ext(path) == "" {
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		paths = nil
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".txt" {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
	}

	var set []benchmark
	for _, path := range paths {
		b := benchmark{name: filepath.Base(path), best: table.Of(path).Best}
		var err error
		b.problem, err = readProblem(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", b.name, err)
		case b.best <= 0 || len(b.problem.Tasks) == 0:
			return nil, fmt.Errorf("%s: it has no best known value, or no tasks", b.name)
		}
		set = append(set, b)
	}
	return set, nil
}

func readProblem(path string) (workflow.Problem, error) {
	if filepath.Ext(path) == ".instance" {
		return readSetups(path)
	}
	p, err := instance.ReadFile(path)
	if filepath.Ext(path) == ".json" {
		for _, speed := range []float64{1, 1.5, 2, 3} {
			p.Nodes = append(p.Nodes, workflow.Node{Speed: speed, Slots: 4, Bandwidth: 12_500_000})
		}
	}
	return p, err
}

// readNumbers returns the whole numbers in a file, after a heading if one is given, and skips all other words.
func readNumbers(path, heading string) ([]int, error) {
	text, err := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), heading)
	var numbers []int
	for word := range strings.FieldsSeq(rest) {
		if number, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}

func seconds(count int) time.Duration { return time.Duration(count) * time.Second }

// oneNode takes the tasks' durations, then their weights, and then their due times.
func oneNode(tasks int, numbers []int) workflow.Problem {
	p := workflow.Problem{Nodes: []workflow.Node{{Name: "node"}}, Objective: workflow.Objective{Makespan: new(0.0)}}
	for i := range tasks {
		task := workflow.Task{Kind: strconv.Itoa(i), Duration: seconds(numbers[i])}
		if weight := numbers[tasks+i]; weight > 0 {
			task.DueWeight = float64(weight)
			task.Due = new(seconds(numbers[2*tasks+i]))
		}
		p.Tasks = append(p.Tasks, task)
	}
	return p
}

// readTardiness leaves out the problems whose best known value is 0, since no share of that can be given.
func readTardiness(path string) (set []benchmark, err error) {
	best, err := readNumbers(filepath.Join(filepath.Dir(path), tardinessBestFile), "")
	if err != nil {
		return nil, err
	}
	for k, value := range best {
		if value == 0 {
			continue
		}
		p, err := instance.ReadFile(fmt.Sprint(path, "#", k+1))
		if err != nil {
			return nil, err
		}
		set = append(set, benchmark{fmt.Sprint("wt100 ", k+1), p, float64(value)})
	}
	return set, nil
}

// readSetups reads one of Cicirello's problems of weighted tardiness with set-ups.
func readSetups(path string) (workflow.Problem, error) {
	numbers, err := readNumbers(path, "Process Times:")
	if err != nil {
		return workflow.Problem{}, err
	}
	tasks := 1
	for 3*tasks*(1+tasks) < len(numbers) {
		tasks++
	}
	if 3*tasks*(1+tasks) != len(numbers) {
		return workflow.Problem{}, errors.New("want times, weights, due times and every set-up")
	}
	p := oneNode(tasks, numbers)
	node := &p.Nodes[0]
	node.InitialKind = new("-1")
	for rest := numbers[3*tasks:]; len(rest) > 0; rest = rest[3:] {
		setup := workflow.Setup{From: strconv.Itoa(rest[0]), To: strconv.Itoa(rest[1]), Duration: seconds(rest[2])}
		node.Setups = append(node.Setups, setup)
	}
	return p, nil
}
