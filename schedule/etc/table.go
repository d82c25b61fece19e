package etc

import (
	"slices"
	"strings"
)

// A table is a spreadsheet's cells on their way to becoming a Matrix.
type table struct {
	options ReadOptions
	header  *record  // nil if the nodes have no names
	rows    []record // one per task
	named   bool     // whether the first cell of each row names the task
}

func readTable(text string, separator rune, options ReadOptions) (Matrix, error) {
	// This rough count, with room for names, comes before any cell is allocated.
	if cells := strings.Count(text, string(separator)) + strings.Count(text, "\n"); cells > 2*MaxTimes+lookahead {
		return Matrix{}, errorf(ErrTooLarge, "the table has about %d cells, want at most %d times", cells, MaxTimes)
	}
	t := table{options: options}
	for r, err := range records(text, separator) {
		if err != nil {
			return Matrix{}, err
		}
		t.rows = append(t.rows, r)
	}
	for _, step := range []func() error{
		t.findHeader, t.checkWidths, t.checkSizeLine, t.findNumberedHeader,
		t.dropMargins, t.findTaskNames, t.checkSummaries,
	} {
		if err := step(); err != nil {
			return Matrix{}, err
		}
	}

	times, err := t.times(separator)
	if err != nil {
		return Matrix{}, err
	}
	tasks, err := t.taskNames()
	if err != nil {
		return Matrix{}, err
	}
	nodes, err := t.nodeNames()
	if err != nil {
		return Matrix{}, err
	}
	return Matrix{Times: times, Tasks: tasks, Nodes: nodes}, nil
}

// top returns the header, or else the first task's row.
func (t *table) top() record {
	if t.header != nil {
		return *t.header
	}
	return t.rows[0]
}

// values returns the cells of r without the one in the column of task names.
func (t *table) values(r record) []string {
	if t.named {
		return r.cells[1:]
	}
	return r.cells
}

// checkWidths makes all rows as wide as the top one. Spare empty cells are
// harmless, but a short row may have been cut off.
func (t *table) checkWidths() error {
	top := t.top()
	width := len(top.cells)
	if t.header != nil {
		width = max(top.reach(), min(width, len(t.rows[0].cells)))
		t.header.cells = top.cells[:width]
	}
	for i, r := range t.rows {
		if len(r.cells) < width || r.reach() > width {
			return errorAt(ErrFormat, r.line, "the row ends at cell %d, but line %d at cell %d", len(r.cells), top.line, width)
		}
		t.rows[i].cells = r.cells[:width]
	}
	return nil
}

// dropMargins removes the empty columns on either side. Without a header such
// a column may also be a node that can run nothing, and Nodes has to tell.
func (t *table) dropMargins() error {
	top := t.top()
	width := len(top.cells)
	left, right := width, 0
	for _, r := range append(slices.Clip(t.rows), top) {
		left = min(left, slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" }))
		right = max(right, r.reach())
	}
	if t.header == nil {
		names := 0
		if isTrue(t.options.TaskNames) || t.options.TaskNames == nil && isName(top.cells[left]) {
			names = 1
		}
		switch inner := right - left - names; {
		case left == 0 && right == width, names == 1 && right == width:
		case t.options.Nodes == 0:
			return errorAt(ErrAmbiguous, top.line,
				"an empty column at the edge may be a margin or a node that can run nothing: set Nodes, to %d for a margin", inner)
		case t.options.Nodes != inner:
			left, right = left*names, width
		}
	} else {
		t.header.cells = top.cells[left:right]
	}
	for i, r := range t.rows {
		t.rows[i].cells = r.cells[left:right]
	}
	return nil
}

func (t *table) times(separator rune) ([][]float64, error) {
	top := t.top()
	nodes := len(t.values(top))
	switch {
	case nodes == 0:
		return nil, errorAt(ErrFormat, top.line, "the table has names and no times")
	case !fits(len(t.rows), nodes):
		return nil, errorAt(ErrTooLarge, top.line, "the table has %d × %d times, want at most %d", len(t.rows), nodes, MaxTimes)
	}
	if err := t.options.checkNodes(top.line, nodes); err != nil {
		return nil, err
	}

	cells := func(yield func(int, string) bool) {
		for _, r := range t.rows {
			for _, cell := range t.values(r) {
				if !yield(r.line, cell) {
					return
				}
			}
		}
	}
	mark := t.options.Decimal
	if mark == 0 {
		var err error
		usual := map[rune]rune{',': '.', ' ': '.', '|': '.', ';': ','}[separator] // tabs go with either
		if mark, err = decimalMark(cells, usual); err != nil {
			return nil, err
		}
	}
	times := make([]float64, 0, len(t.rows)*nodes)
	for line, cell := range cells {
		time, err := timeAt(line, cell, mark)
		if err != nil {
			return nil, err
		}
		times = append(times, time)
	}
	return byTask(times, nodes), nil
}

func (t *table) taskNames() (names []string, err error) {
	if !t.named {
		return nil, nil
	}
	names = make([]string, len(t.rows))
	for task, r := range t.rows {
		if r.cells[0] == "" {
			return nil, errorAt(ErrFormat, r.line, "the task has no name")
		}
		if names[task], err = nameAt(r.line, r.cells[0]); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (t *table) nodeNames() (names []string, err error) {
	if t.header == nil {
		return nil, nil
	}
	line, cells := t.header.line, t.values(*t.header)
	names = make([]string, len(cells))
	for node, cell := range cells {
		if cell == "" {
			return nil, errorAt(ErrFormat, line, "node %d of %d has no name", node+1, len(cells))
		}
		if names[node], err = nameAt(line, cell); err != nil {
			return nil, err
		}
	}
	if name := repeated(names); name != "" {
		return nil, errorAt(ErrFormat, line, "two nodes are named %.40q", name)
	}
	return names, nil
}
