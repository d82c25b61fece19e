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
// nodes, so add your cluster's.
func ReadWfFormat(r io.Reader) (workflow.Problem, error) { return read(r, parseWfFormat) }

// A wfFile holds the parts of a WfFormat file that are read.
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

// maxTransferBytes caps the data of a dependency, so that it fits an int64.
const maxTransferBytes = 1 << 62

func parseWfFormat(text []byte) (workflow.Problem, error) {
	file, err := decodeWfFile(text)
	if err != nil {
		return workflow.Problem{}, err
	}
	index, err := file.taskIndex()
	if err != nil {
		return workflow.Problem{}, err
	}
	tasks, err := file.tasks(index)
	if err != nil {
		return workflow.Problem{}, err
	}
	sizes, err := file.fileSizes()
	if err != nil {
		return workflow.Problem{}, err
	}

	specs := file.Workflow.Specification.Tasks
	if err := addParentsFromChildren(specs, index); err != nil {
		return workflow.Problem{}, err
	}
	if err := addDependencies(tasks, specs, index, sizes); err != nil {
		return workflow.Problem{}, err
	}
	return workflow.Problem{Tasks: tasks}, nil
}

// decodeWfFile returns a file that has a specification.
func decodeWfFile(text []byte) (*wfFile, error) {
	var file wfFile
	if err := json.Unmarshal(text, &file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("at byte %d: %w", syntax.Offset, err)
		}
		return nil, err
	}
	if file.Workflow.Specification == nil {
		return nil, errors.New("the file has no workflow.specification, want WfFormat 1.5")
	}
	return &file, nil
}

// taskIndex returns the index of each task, by its id.
func (f *wfFile) taskIndex() (map[string]int, error) {
	specs := f.Workflow.Specification.Tasks
	index := make(map[string]int, len(specs))
	for i, t := range specs {
		if _, taken := index[t.ID]; taken || t.ID == "" {
			return nil, fmt.Errorf("task %d has the id %q, want one of its own", i, t.ID)
		}
		index[t.ID] = i
	}
	return index, nil
}

// tasks returns the tasks with their recorded run times and programs, but without their dependencies.
func (f *wfFile) tasks(index map[string]int) ([]workflow.Task, error) {
	const notRecorded = -1
	var tasks []workflow.Task
	for _, t := range f.Workflow.Specification.Tasks {
		tasks = append(tasks, workflow.Task{Name: t.ID, Duration: notRecorded})
	}

	for _, run := range f.Workflow.Execution.Tasks {
		i, known := index[run.ID]
		runtime := run.RuntimeInSeconds
		inRange := runtime != nil && *runtime >= 0 && *runtime <= maxSeconds
		if known && inRange {
			tasks[i].Duration = seconds(*runtime)
			tasks[i].Kind = run.Command.Program
		}
	}

	for i := range tasks {
		if tasks[i].Duration == notRecorded {
			return nil, fmt.Errorf("task %q has no runtimeInSeconds from 0 to %.0f in workflow.execution, want one",
				tasks[i].Name, maxSeconds)
		}
	}
	return tasks, nil
}

// fileSizes returns the size of each file that tasks read or write, by its id.
func (f *wfFile) fileSizes() (map[string]float64, error) {
	files := f.Workflow.Specification.Files
	sizes := make(map[string]float64, len(files))
	for _, file := range files {
		if file.SizeInBytes < 0 {
			return nil, fmt.Errorf("the file %q has %v bytes, want at least 0", file.ID, file.SizeInBytes)
		}
		sizes[file.ID] = file.SizeInBytes
	}
	return sizes, nil
}

// addParentsFromChildren adds each task to the Parents of its Children, since a file may list an edge at either end.
func addParentsFromChildren(specs []wfTask, index map[string]int) error {
	for _, t := range specs {
		for _, id := range t.Children {
			child, known := index[id]
			if !known {
				return fmt.Errorf("task %q has the child %q, want the id of a task", t.ID, id)
			}
			specs[child].Parents = append(specs[child].Parents, t.ID)
		}
	}
	return nil
}

// addDependencies makes each task wait once for each of its parents, and for the files that it reads from them.
func addDependencies(tasks []workflow.Task, specs []wfTask, index map[string]int, sizes map[string]float64) error {
	writers := map[string][]string{}
	for _, t := range specs {
		for _, name := range distinct(t.OutputFiles) {
			writers[name] = append(writers[name], t.ID)
		}
	}

	for i, t := range specs {
		bytesFrom := map[string]float64{}
		for _, name := range distinct(t.InputFiles) {
			size, known := sizes[name]
			if !known && len(writers[name]) > 0 {
				return fmt.Errorf("task %q reads %q, want its size in workflow.specification.files", t.ID, name)
			}
			for _, writer := range writers[name] {
				bytesFrom[writer] += size
			}
		}

		for _, parent := range distinct(t.Parents) {
			if _, known := index[parent]; !known {
				return fmt.Errorf("task %q has the parent %q, want the id of a task", t.ID, parent)
			}
			bytes := int64(math.Round(min(bytesFrom[parent], maxTransferBytes)))
			tasks[i].After = append(tasks[i].After, workflow.Dependency{Task: parent, Bytes: bytes})
		}
	}
	return nil
}

// distinct returns the names in sorted order, each once.
func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
