package workflow

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched"
)

// A graph is a valid problem's names, turned into indices.
type graph struct {
	parents [][]int // in the order of Task.After
	order   []int   // every task after its parents
	nodes   map[string]int

	taskNames, nodeNames []string
}

func newGraph(p *Problem, tasks, nodes map[string]int) (*graph, error) {
	g := &graph{parents: make([][]int, len(p.Tasks)), nodes: nodes, taskNames: make([]string, len(p.Tasks))}
	for j := range p.Nodes {
		g.nodeNames = append(g.nodeNames, p.Nodes[j].Name)
	}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		g.taskNames[i], g.parents[i] = t.Name, make([]int, len(t.After))
		for k, d := range t.After {
			parent, known := tasks[d.Task]
			switch {
			case !known:
				return nil, p.invalidTask(i, fmt.Errorf("it comes after %q, want the name of a task", d.Task))
			case t.Begun != nil && p.Tasks[parent].Begun == nil:
				return nil, p.invalidTask(i, fmt.Errorf("it has begun and its parent %q has not, want Begun for both", d.Task))
			}
			g.parents[i][k] = parent
		}
	}
	if cycle := g.sort(); cycle != nil {
		return nil, metasched.Invalidf("workflow: tasks wait for each other in a cycle: %s", listTasks(g.taskNames, cycle, " after "))
	}
	return g, nil
}

// sort sets the order by a depth-first search, which keeps the problem's own order if that is
// topological. If it meets a cycle, it returns the tasks on it, and the first of them again.
func (g *graph) sort() (cycle []int) {
	const unseen, open, done = 0, 1, 2
	state, visited := make([]int8, len(g.parents)), make([]int, len(g.parents))
	g.order = make([]int, 0, len(g.parents))
	var path []int
	for root := range g.parents {
		if state[root] == unseen {
			path, state[root] = append(path, root), open
		}
		for len(path) > 0 {
			i := path[len(path)-1]
			if visited[i] == len(g.parents[i]) {
				path, g.order, state[i] = path[:len(path)-1], append(g.order, i), done
				continue
			}
			parent := g.parents[i][visited[i]]
			switch visited[i]++; state[parent] {
			case open:
				return append(path[slices.Index(path, parent):], parent)
			case unseen:
				path, state[parent] = append(path, parent), open
			}
		}
	}
	return nil
}
