package instance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow"
)

// maxTransferBytes caps the data of a dependency, so that it fits an int64.
const maxTransferBytes = 1 << 62

// ambiguous is the index of a reference that fits several tasks.
const ambiguous = -1

// A wfGraph is a recorded workflow in a form that is the same for every version of WfFormat.
type wfGraph struct {
	tasks   []workflow.Task
	index   map[string]int // of a task, by each reference to it
	parents [][]int
	inputs  [][]string
	outputs map[string][]wfOutput // by file, in the order of the tasks
}

// A wfOutput is a file as one task writes it.
type wfOutput struct {
	task int
	size *float64 // in bytes; nil if it is not given
}

func newWfGraph(tasks int) *wfGraph {
	return &wfGraph{
		tasks:   make([]workflow.Task, tasks),
		index:   make(map[string]int, tasks),
		parents: make([][]int, tasks),
		inputs:  make([][]string, tasks),
		outputs: map[string][]wfOutput{},
	}
}

// addReference lets other tasks refer to task i by a name or an id.
func (g *wfGraph) addReference(i int, reference string) {
	other, taken := g.index[reference]
	switch {
	case reference == "":
	case taken && other != i:
		g.index[reference] = ambiguous
	default:
		g.index[reference] = i
	}
}

// setRuntime sets the duration of task i. The field is where the document should give it.
func (g *wfGraph) setRuntime(i int, runtime *float64, field string) error {
	if runtime == nil || *runtime < 0 || *runtime > maxSeconds {
		return fmt.Errorf("task %q has no %s from 0 to %.0f, want one", g.tasks[i].Name, field, maxSeconds)
	}
	g.tasks[i].Duration = seconds(*runtime)
	return nil
}

// addEdges links task i to its parents and its children, since a file may list an edge at either end.
func (g *wfGraph) addEdges(i int, parents, children []string) error {
	for _, reference := range parents {
		parent, err := g.resolve(i, "parent", reference)
		if err != nil {
			return err
		}
		g.parents[i] = append(g.parents[i], parent)
	}
	for _, reference := range children {
		child, err := g.resolve(i, "child", reference)
		if err != nil {
			return err
		}
		g.parents[child] = append(g.parents[child], i)
	}
	return nil
}

// resolve returns the index of the task that task i refers to.
func (g *wfGraph) resolve(i int, relation, reference string) (int, error) {
	other, known := g.index[reference]
	switch {
	case !known:
		return 0, fmt.Errorf("task %q has the %s %q, want the id of a task", g.tasks[i].Name, relation, reference)
	case other == ambiguous:
		return 0, fmt.Errorf("task %q has the %s %q, which fits several tasks, want an id that fits one",
			g.tasks[i].Name, relation, reference)
	}
	return other, nil
}

// addOutput records that task i writes a file. Tasks must be added in order.
func (g *wfGraph) addOutput(i int, file string, size *float64) {
	outputs := g.outputs[file]
	repeated := len(outputs) > 0 && outputs[len(outputs)-1].task == i
	if !repeated {
		g.outputs[file] = append(outputs, wfOutput{task: i, size: size})
	}
}

// problem makes each task wait once for each of its parents, in the order of their names, and for the files that it
// reads from them.
func (g *wfGraph) problem() (workflow.Problem, error) {
	for i := range g.tasks {
		parents := distinct(g.parents[i])
		sizes, err := g.transfers(i, parents)
		if err != nil {
			return workflow.Problem{}, err
		}

		after := slices.Grow([]workflow.Dependency(nil), len(parents))
		for k, parent := range parents {
			bytes := int64(math.Round(min(sizes[k], maxTransferBytes)))
			after = append(after, workflow.Dependency{Task: g.tasks[parent].Name, Bytes: bytes})
		}
		slices.SortFunc(after, func(a, b workflow.Dependency) int { return cmp.Compare(a.Task, b.Task) })
		g.tasks[i].After = after
	}
	return workflow.Problem{Tasks: g.tasks}, nil
}

// transfers returns how many bytes task i reads from each of its parents, which are sorted.
func (g *wfGraph) transfers(i int, parents []int) ([]float64, error) {
	sizes := make([]float64, len(parents))
	for _, file := range distinct(g.inputs[i]) {
		for _, output := range writtenBy(parents, g.outputs[file]) {
			if output.size == nil || *output.size < 0 {
				return nil, fmt.Errorf("task %q reads %q, want its size, of at least 0 bytes", g.tasks[i].Name, file)
			}
			k, _ := slices.BinarySearch(parents, output.task)
			sizes[k] += *output.size
		}
	}
	return sizes, nil
}

// writtenBy returns the outputs that belong to some tasks. Both lists are sorted by task. It goes through the shorter
// list, since a task may have thousands of parents, and thousands of tasks may write a file of the same name.
func writtenBy(tasks []int, outputs []wfOutput) (found []wfOutput) {
	if len(outputs) <= len(tasks) {
		for _, output := range outputs {
			if _, ok := slices.BinarySearch(tasks, output.task); ok {
				found = append(found, output)
			}
		}
		return found
	}

	byTask := func(output wfOutput, task int) int { return cmp.Compare(output.task, task) }
	for _, task := range tasks {
		if k, ok := slices.BinarySearchFunc(outputs, task, byTask); ok {
			found = append(found, outputs[k])
		}
	}
	return found
}

// distinct sorts some values in place, and returns each once.
func distinct[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
