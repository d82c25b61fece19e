package instance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// A wfFlatTask is a task of WfFormat before 1.5, which holds its own files and run time.
type wfFlatTask struct {
	Name, ID, Category        string
	Runtime, RuntimeInSeconds *float64 // the second from version 1.4
	Command                   struct{ Program string }
	Parents, Children         []string
	Files                     []wfFlatFile
}

type wfFlatFile struct {
	Path, Name, Link  string
	Size, SizeInBytes *float64 // the second from version 1.4
}

// UnmarshalJSON refuses a file without a name at once, or a short list of empty objects would take gigabytes.
func (f *wfFlatFile) UnmarshalJSON(text []byte) error {
	type fields wfFlatFile // without this method
	err := json.Unmarshal(text, (*fields)(f))
	if err != nil || f.Name == "" {
		return fmt.Errorf("a task has the file %.100q, want a name, a link and a size that is a number", text)
	}
	return nil
}

// flatReferences lists the ways to refer to a task, in the order in which they are preferred as its name.
var flatReferences = []func(t *wfFlatTask) string{
	func(t *wfFlatTask) string { return t.Name },
	func(t *wfFlatTask) string { return t.ID },
	func(t *wfFlatTask) string { return strings.Trim(t.Name+"_"+t.ID, "_") },
}

func flatGraph(tasks []wfFlatTask) (*wfGraph, error) {
	nameOf, err := uniqueReference(tasks)
	if err != nil {
		return nil, err
	}
	g := newWfGraph(len(tasks))
	for i := range tasks {
		g.tasks[i].Name = nameOf(&tasks[i])
		for _, reference := range flatReferences {
			g.addReference(i, reference(&tasks[i]))
		}
	}

	for i := range tasks {
		if err := g.addFlatTask(i, &tasks[i]); err != nil {
			return nil, err
		}
	}
	g.addParentsFromFiles()
	return g, nil
}

// uniqueReference returns the first of flatReferences that tells all tasks apart.
func uniqueReference(tasks []wfFlatTask) (func(t *wfFlatTask) string, error) {
	clash := 0
	for _, reference := range flatReferences {
		clash = firstClash(tasks, reference)
		if clash == len(tasks) {
			return reference, nil
		}
	}
	return nil, fmt.Errorf("task %d has the name %q and the id %q, want one of its own",
		clash, tasks[clash].Name, tasks[clash].ID)
}

// firstClash returns the index of the first task whose reference is empty or taken, or else the number of tasks.
func firstClash(tasks []wfFlatTask, reference func(t *wfFlatTask) string) int {
	taken := map[string]bool{"": true}
	for i := range tasks {
		name := reference(&tasks[i])
		if taken[name] {
			return i
		}
		taken[name] = true
	}
	return len(tasks)
}

func (g *wfGraph) addFlatTask(i int, t *wfFlatTask) error {
	g.tasks[i].Kind = cmp.Or(t.Command.Program, t.Category)
	if err := g.setRuntime(i, cmp.Or(t.RuntimeInSeconds, t.Runtime), "runtime or runtimeInSeconds"); err != nil {
		return err
	}

	for _, file := range t.Files {
		switch strings.ToLower(file.Link) {
		case "input":
			g.inputs[i] = append(g.inputs[i], file.Path+file.Name)
		case "output":
			g.addOutput(i, file.Path+file.Name, cmp.Or(file.SizeInBytes, file.Size))
		default:
			return fmt.Errorf(`task %q has the file %q with the link %q, want "input" or "output"`,
				g.tasks[i].Name, file.Name, file.Link)
		}
	}
	return g.addEdges(i, t.Parents, t.Children)
}

// addParentsFromFiles makes a task without parents wait for the first writer of each file that it reads. Before
// version 1.5, a file need not list parents.
func (g *wfGraph) addParentsFromFiles() {
	for i, inputs := range g.inputs {
		if len(g.parents[i]) > 0 {
			continue
		}
		for _, file := range inputs {
			outputs := g.outputs[file]
			if len(outputs) > 0 && outputs[0].task != i {
				g.parents[i] = append(g.parents[i], outputs[0].task)
			}
		}
	}
}
