package lists

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/metasched/metasched/internal/cell"
)

// A directory finds tasks by what a cell of dependencies calls them.
type directory struct {
	byName, byID map[string]int
}

// parents returns the tasks that each task waits for.
func (in *input) parents() ([][]int, error) {
	parents := make([][]int, len(in.tasks))
	columns := slices.Concat(in.table.all(afterField), in.table.all(beforeField))
	if len(columns) == 0 {
		return parents, nil
	}
	if !in.table.has(nameField) {
		return nil, in.table.errorf(in.table.header.Line,
			"the column %q needs a column \"task\" with the names", columns[0].heading)
	}
	d, err := in.newDirectory()
	if err != nil {
		return nil, err
	}

	for i, t := range in.tasks {
		for _, c := range columns {
			others, err := in.namedIn(t, c, d)
			if err != nil {
				return nil, err
			}
			for _, other := range others {
				if c.field == afterField {
					parents[i] = append(parents[i], other)
				} else {
					parents[other] = append(parents[other], i)
				}
			}
		}
	}
	for i := range parents {
		slices.Sort(parents[i])
		parents[i] = slices.Compact(parents[i])
	}
	return parents, in.checkNoCycle(parents)
}

// namedIn returns the tasks that a task names in a column of dependencies.
func (in *input) namedIn(t task, c *column, d directory) ([]int, error) {
	var named []int
	for _, reference := range d.split(t.cells.Cell(c.index)) {
		other, err := d.find(reference)
		if err != nil {
			return nil, in.table.errorf(t.line, "%s has %.60q, %w", c.heading, reference, err)
		}
		named = append(named, other)
	}
	if len(named) == 0 {
		return nil, nil
	}
	return named, in.checkNotSplit(t, c, d)
}

// checkNotSplit refuses a row in which an unused column, right after one of dependencies, names another task. A list
// that was typed without quotes ends there, and would lose that task.
func (in *input) checkNotSplit(t task, c *column, d directory) error {
	next := t.cells.Cell(c.index + 1)
	_, isName := d.byName[next]
	namesAnother := isName && next != t.name && !cell.IsNumber(next) && !cell.IsBlank(next)
	if !namesAnother || in.table.columns[c.index+1].field != unknownField {
		return nil
	}
	return in.table.errorf(t.line, "the task %q stands in the unused column beside %q: "+
		"put a list of tasks in quotes, or else move that column", next, c.heading)
}

func (in *input) newDirectory() (directory, error) {
	d := directory{byName: map[string]int{}, byID: map[string]int{}}
	ids := nameSet{}
	for i, t := range in.tasks {
		d.byName[t.name] = i
		if t.id == "" {
			continue
		}
		if err := ids.add(in.table, plainID(t.id), t.line); err != nil {
			return d, err
		}
		d.byID[plainID(t.id)] = i
	}
	return d, nil
}

// plainID drops the fraction that pandas gives the whole numbers of a column with gaps.
func plainID(id string) string { return strings.TrimSuffix(id, ".0") }

func (d directory) has(reference string) bool {
	_, isName := d.byName[reference]
	_, isID := d.byID[plainID(reference)]
	return isName || isID
}

// split returns the references in a cell. A name may hold commas, and names without spaces may be split by them.
func (d directory) split(text string) []string {
	if d.has(text) {
		return []string{text}
	}
	if cell.IsBlank(text) {
		return nil
	}

	var references []string
	for items := splitList(text); len(items) > 0; {
		reference, used := d.cutReference(items)
		items = items[used:]
		words := strings.Fields(reference)
		if d.has(reference) || slices.ContainsFunc(words, func(word string) bool { return !d.has(word) }) {
			references = append(references, reference)
		} else {
			references = append(references, words...)
		}
	}
	return references
}

// cutReference returns the first item, or the first few if only together they make a name.
func (d directory) cutReference(items []string) (reference string, used int) {
	const mostParts = 4
	for n := 1; n <= min(len(items), mostParts); n++ {
		if joined := strings.Join(items[:n], ", "); d.has(joined) {
			return joined, n
		}
	}
	return items[0], 1
}

func (d directory) find(reference string) (int, error) {
	if !d.has(reference) {
		reference = plainID(reference)
	}
	named, isName := d.byName[reference]
	numbered, isID := d.byID[plainID(reference)]
	switch {
	case isName && isID && named != numbered:
		return 0, fmt.Errorf("which is the name of one task and the id of another: rename %q", reference)
	case isName:
		return named, nil
	case isID:
		return numbered, nil
	}
	for name := range d.byName {
		if strings.EqualFold(name, reference) {
			return 0, fmt.Errorf("which is no task's name: write %q", name)
		}
	}
	return 0, errors.New("which is no task's name: want names from this list, with commas between them")
}

// checkNoCycle names the tasks of a cycle, with their lines, if there is one.
func (in *input) checkNoCycle(parents [][]int) error {
	const (
		unseen = iota
		onPath
		done
	)
	state := make([]int8, len(parents))
	visited := make([]int, len(parents)) // how many of each task's parents
	for root := range parents {
		for path := []int{root}; len(path) > 0; {
			i := path[len(path)-1]
			if visited[i] == len(parents[i]) {
				state[i] = done
				path = path[:len(path)-1]
				continue
			}

			state[i] = onPath
			parent := parents[i][visited[i]]
			visited[i]++
			switch state[parent] {
			case onPath:
				return in.cycleError(path[slices.Index(path, parent):])
			case unseen:
				path = append(path, parent)
			}
		}
	}
	return nil
}

func (in *input) cycleError(cycle []int) error {
	var steps []string
	for _, i := range cycle {
		steps = append(steps, fmt.Sprintf("%q (line %d)", in.tasks[i].name, in.tasks[i].line))
	}
	first := in.tasks[cycle[0]]
	return in.table.errorf(first.line, "tasks wait for each other in a cycle: %s after %q",
		brief(steps, " after "), first.name)
}
