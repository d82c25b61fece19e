package instance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/metasched/metasched/schedule/workflow"
)

// ReadWfFormat reads a workflow in WfCommons' format, of any version from 1.0 to 1.5. A task is named by its id, and
// its Duration is its recorded run time. A dependency passes the files that the parent writes and the child reads. The
// problem has no nodes, so add your cluster's.
//
// Before version 1.5, tasks keep their names if these are unique, and parents may be given by name or by id. A task
// that lists no parent waits for the first writer of each file that it reads. A file's size is taken as bytes: the old
// schemas say kilobytes, but the published runs have bytes. WfCommons' own converter makes both of these choices too.
func ReadWfFormat(r io.Reader) (workflow.Problem, error) { return read(r, onlyOne(parseWfFormat), "") }

// A wfDocument holds the parts of a WfFormat file that are read.
type wfDocument struct {
	Workflow struct {
		Jobs  []wfFlatTask // up to version 1.2
		Tasks []wfFlatTask // in versions 1.3 and 1.4

		Specification *wfSpecification // from version 1.5
		Execution     struct{ Tasks []wfRun }
	}
}

// A wfOutline has the length of each of a document's lists of tasks. Decoding it takes no memory.
type wfOutline struct {
	Workflow struct {
		Jobs, Tasks              []struct{}
		Specification, Execution struct{ Tasks []struct{} }
	}
}

func parseWfFormat(text []byte) (workflow.Problem, error) {
	if err := checkWfSize(text); err != nil {
		return workflow.Problem{}, err
	}
	var document wfDocument
	if err := decodeJSON(text, &document); err != nil {
		return workflow.Problem{}, err
	}
	graph, err := document.graph()
	if err != nil {
		return workflow.Problem{}, err
	}
	return graph.problem()
}

// checkWfSize refuses a document that is past the limits, before its values take any memory.
func checkWfSize(text []byte) error {
	if bytes.Count(text, []byte(",")) >= maxJSONValues {
		return fmt.Errorf("the file has over %d values, want at most that", maxJSONValues)
	}
	var outline wfOutline
	if err := decodeJSON(text, &outline); err != nil {
		return err
	}
	w := outline.Workflow
	tasks := len(w.Jobs) + len(w.Tasks) + len(w.Specification.Tasks)
	if max(tasks, len(w.Execution.Tasks)) > maxTasks {
		return fmt.Errorf("the workflow has over %d tasks, want at most that", maxTasks)
	}
	return nil
}

// decodeJSON is [json.Unmarshal], with errors that say where the fault is.
func decodeJSON[T wfDocument | wfOutline](text []byte, value *T) error {
	err := json.Unmarshal(text, value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("at byte %d: %w", syntax.Offset, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("at byte %d: the field %q has a JSON %s, want the type that WfFormat gives it",
			mismatch.Offset, mismatch.Field, mismatch.Value)
	}
	return err
}

// graph tells the version by the document's layout, since not every file gives it.
func (d *wfDocument) graph() (*wfGraph, error) {
	w := &d.Workflow
	switch {
	case w.Specification != nil:
		return w.Specification.graph(w.Execution.Tasks)
	case w.Tasks != nil:
		return flatGraph(w.Tasks)
	case w.Jobs != nil:
		return flatGraph(w.Jobs)
	}
	return nil, errors.New("the file has no workflow.specification, workflow.tasks or workflow.jobs, " +
		"want WfFormat 1.0 to 1.5")
}
