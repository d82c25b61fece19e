package instance

import "fmt"

// A wfSpecification lists the tasks and the files of a workflow in WfFormat 1.5.
type wfSpecification struct {
	Tasks []struct {
		ID                                         string
		Parents, Children, InputFiles, OutputFiles []string
	}
	Files []struct {
		ID          string
		SizeInBytes *float64
	}
}

// A wfRun is the record of a task's run in WfFormat 1.5.
type wfRun struct {
	ID               string
	RuntimeInSeconds *float64
	Command          struct{ Program string }
}

func (spec *wfSpecification) graph(runs []wfRun) (*wfGraph, error) {
	g := newWfGraph(len(spec.Tasks))
	for i, t := range spec.Tasks {
		if _, taken := g.index[t.ID]; taken || t.ID == "" {
			return nil, fmt.Errorf("task %d has the id %q, want one of its own", i, t.ID)
		}
		g.tasks[i].Name = t.ID
		g.addReference(i, t.ID)
	}
	if err := g.addRuns(runs); err != nil {
		return nil, err
	}

	sizes := map[string]*float64{}
	for _, file := range spec.Files {
		sizes[file.ID] = file.SizeInBytes
	}
	for i, t := range spec.Tasks {
		if err := g.addEdges(i, t.Parents, t.Children); err != nil {
			return nil, err
		}
		g.inputs[i] = t.InputFiles
		for _, file := range t.OutputFiles {
			g.addOutput(i, file, sizes[file])
		}
	}
	return g, nil
}

// addRuns gives each task its recorded run time and program.
func (g *wfGraph) addRuns(runs []wfRun) error {
	runtimes := make([]*float64, len(g.tasks))
	for _, run := range runs {
		i, known := g.index[run.ID]
		if !known || run.RuntimeInSeconds == nil {
			continue
		}
		if runtimes[i] != nil && *runtimes[i] != *run.RuntimeInSeconds {
			return fmt.Errorf("task %q has the run times %v and %v, want one",
				run.ID, *runtimes[i], *run.RuntimeInSeconds)
		}
		runtimes[i] = run.RuntimeInSeconds
		g.tasks[i].Kind = run.Command.Program
	}

	for i, runtime := range runtimes {
		if err := g.setRuntime(i, runtime, "runtimeInSeconds in workflow.execution"); err != nil {
			return err
		}
	}
	return nil
}
