package workflow

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched"
)

// A graph is a valid problem's names, turned into indices.
type graph struct {
	parents [][]int        // in the order of Task.After
	order   []int          // every task that is not left out, after its parents
	nodes   map[string]int // each node's index, by name

	calendars *calendars

	taskNames, nodeNames []string

	// These are by task, and nil in a first plan.
	unplaced     []bool // nil if no task is left out
	destinations []destination
}

// newGraph takes the index of each task and each node, by name.
func newGraph(p *Problem, tasks, nodes map[string]int) (*graph, error) {
	g := &graph{parents: make([][]int, len(p.Tasks)), nodes: nodes, taskNames: make([]string, len(p.Tasks))}
	for j := range p.Nodes {
		g.nodeNames = append(g.nodeNames, p.Nodes[j].Name)
	}
	for i := range p.Tasks {
		parents, err := parentsOf(&p.Tasks[i], tasks)
		if err != nil {
			return nil, p.invalidTask(i, err)
		}
		g.parents[i] = parents
		g.taskNames[i] = p.Tasks[i].Name
	}

	order, cycle := topologicalOrder(g.parents)
	if cycle != nil {
		return nil, metasched.Invalidf("workflow: tasks wait for each other in a cycle: %s",
			listTasks(g.taskNames, cycle, " after "))
	}
	g.order = order

	var err error
	g.calendars, err = newCalendars(p)
	return g, err
}

// parentsOf looks up a task's parents among the tasks, by name.
func parentsOf(t *Task, tasks map[string]int) ([]int, error) {
	parents := make([]int, len(t.After))
	for k, d := range t.After {
		parent, known := tasks[d.Task]
		if !known {
			return nil, fmt.Errorf("it comes after %q, want the name of a task", d.Task)
		}
		parents[k] = parent
	}
	return parents, nil
}

// topologicalOrder lists every task after its parents. Its depth-first search keeps the problem's own order if that is
// topological. If it meets a cycle, it returns the tasks on the cycle instead, with the first of them again at the end.
func topologicalOrder(parents [][]int) (order, cycle []int) {
	const (
		unseen = iota
		onPath
		listed
	)
	state := make([]int8, len(parents))
	nextParent := make([]int, len(parents)) // how many of each task's parents have been visited
	order = make([]int, 0, len(parents))

	var path []int
	for root := range parents {
		if state[root] == unseen {
			state[root] = onPath
			path = append(path, root)
		}
		for len(path) > 0 {
			i := path[len(path)-1]
			if nextParent[i] == len(parents[i]) {
				state[i] = listed
				order = append(order, i)
				path = path[:len(path)-1]
				continue
			}

			parent := parents[i][nextParent[i]]
			nextParent[i]++
			switch state[parent] {
			case onPath:
				return nil, append(path[slices.Index(path, parent):], parent)
			case unseen:
				state[parent] = onPath
				path = append(path, parent)
			}
		}
	}
	return order, nil
}
