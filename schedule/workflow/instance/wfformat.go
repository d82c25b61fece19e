package instance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadWfFormat reads a workflow in version 1.5 of WfCommons' format. A task is named by its id, and its Duration is its
// recorded run time. A dependency passes the files that the parent writes and the child reads. The problem has no
// nodes: add those of your cluster.
func ReadWfFormat(r io.Reader) (workflow.Problem, error) { return read(r, parseWfFormat) }

type wfFile struct {
	Workflow struct {
		Specification *struct {
			Tasks []wfTask
			Files []struct {
				ID          string
				SizeInBytes float64
			}
		}
		Execution struct {
			Tasks []struct {
				ID               string
				RuntimeInSeconds *float64
				Command          struct{ Program string }
			}
		}
	}
}

type wfTask struct {
	ID                                         string
	Parents, Children, InputFiles, OutputFiles []string
}

func parseWfFormat(text []byte) (p workflow.Problem, err error) {
	var file wfFile
	if err := json.Unmarshal(text, &file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return p, fmt.Errorf("at byte %d: %w", syntax.Offset, err)
		}
		return p, err
	}
	spec := file.Workflow.Specification
	if spec == nil {
		return p, errors.New("the file has no workflow.specification, want WfFormat 1.5")
	}
	index := make(map[string]int, len(spec.Tasks))
	for i, t := range spec.Tasks {
		if _, taken := index[t.ID]; taken || t.ID == "" {
			return p, fmt.Errorf("task %d has the id %q, want one of its own", i, t.ID)
		}
		index[t.ID], p.Tasks = i, append(p.Tasks, workflow.Task{Name: t.ID, Duration: -1})
	}
	for _, run := range file.Workflow.Execution.Tasks {
		if i, known := index[run.ID]; known && run.RuntimeInSeconds != nil && *run.RuntimeInSeconds >= 0 && *run.RuntimeInSeconds <= maxSeconds {
			p.Tasks[i].Duration, p.Tasks[i].Kind = seconds(*run.RuntimeInSeconds), run.Command.Program
		}
	}
	if i := slices.IndexFunc(p.Tasks, func(t workflow.Task) bool { return t.Duration < 0 }); i >= 0 {
		return p, fmt.Errorf("task %q has no runtimeInSeconds from 0 to %.0f in workflow.execution, want one", p.Tasks[i].Name, maxSeconds)
	}
	sizes := make(map[string]float64, len(spec.Files))
	for _, f := range spec.Files {
		if sizes[f.ID] = f.SizeInBytes; f.SizeInBytes < 0 {
			return p, fmt.Errorf("the file %q has %v bytes, want at least 0", f.ID, f.SizeInBytes)
		}
	}
	return p, addDependencies(p.Tasks, spec.Tasks, index, sizes)
}

// addDependencies takes an edge from either of its ends, and once.
func addDependencies(tasks []workflow.Task, specs []wfTask, index map[string]int, sizes map[string]float64) error {
	writers := map[string][]string{}
	for _, t := range specs {
		for _, name := range distinct(t.OutputFiles) {
			writers[name] = append(writers[name], t.ID)
		}
		for _, id := range t.Children {
			child, known := index[id]
			if !known {
				return fmt.Errorf("task %q has the child %q, want the id of a task", t.ID, id)
			}
			specs[child].Parents = append(specs[child].Parents, t.ID)
		}
	}
	for i, t := range specs {
		bytes := map[string]float64{}
		for _, name := range distinct(t.InputFiles) {
			size, known := sizes[name]
			if !known && len(writers[name]) > 0 {
				return fmt.Errorf("task %q reads %q, want its size in workflow.specification.files", t.ID, name)
			}
			for _, writer := range writers[name] {
				bytes[writer] += size
			}
		}
		for _, parent := range distinct(t.Parents) {
			if _, known := index[parent]; !known {
				return fmt.Errorf("task %q has the parent %q, want the id of a task", t.ID, parent)
			}
			tasks[i].After = append(tasks[i].After, workflow.Dependency{Task: parent, Bytes: int64(math.Round(min(bytes[parent], 1<<62)))})
		}
	}
	return nil
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
