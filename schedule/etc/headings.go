package etc

import "slices"

// findHeader takes the rows above the first one with a time. The first of them
// that spans the table is the header, and those above the header are titles.
// Without a header, only a row with one cell filled in is a title.
func (t *table) findHeader() error {
	t.dropNumberedTitles()
	first := slices.IndexFunc(t.rows, record.hasValue)
	if first < 0 {
		line := 1
		if len(t.rows) > 0 {
			line = t.rows[len(t.rows)-1].line
		}
		return errorAt(ErrFormat, line, "the file ends before any time")
	}
	width := len(t.rows[first].cells)

	if t.options.NodeNames == nil || *t.options.NodeNames {
		// The header reaches as far as any row that fits the table.
		reach := 0
		for _, r := range t.rows {
			if r.reach() <= width {
				reach = max(reach, r.reach())
			}
		}
		if header := slices.IndexFunc(t.rows[:first], func(r record) bool { return r.reach() == reach }); header >= 0 {
			t.header, t.rows = &t.rows[header], t.rows[header+1:]
			return nil
		}
	}
	// A title as wide as rows that start with names may be a task; checkSummaries asks.
	named := isName(t.rows[first].cells[0])
	for ; first > 0 && t.rows[0].filled() == 1 && (!named || len(t.rows[0].cells) != width); first-- {
		t.rows = t.rows[1:]
	}
	return nil
}

// dropNumberedTitles drops titles such as "Exported, 2024", which only a
// header below tells from a task. They must be too short to be rows, unless the
// header starts with a heading for task names.
func (t *table) dropNumberedTitles() {
	reach, width := 0, 0
	for i, r := range t.rows[:min(len(t.rows), lookahead)] {
		wider := r.reach() > width || r.reach() > reach && taskHeading.MatchString(r.cells[0])
		if wider && r.filled() > 1 && !r.hasValue() && slices.ContainsFunc(t.rows[:i], record.hasValue) &&
			i+1 < len(t.rows) && len(t.rows[i+1].cells) >= r.reach() {
			t.rows = t.rows[i:]
			return
		}
		reach, width = max(reach, r.reach()), max(width, len(r.cells))
	}
}

// checkSizeLine refuses a list or pairs that went through a spreadsheet, which
// padded the short lines with cells that would mean "cannot run".
func (t *table) checkSizeLine() error {
	if t.header != nil || t.options.NodeNames != nil || len(t.rows) < 3 || t.rows[1].reach() != 1 || t.rows[0].reach() < 2 {
		return nil
	}
	top := t.rows[0]
	tasks, _ := wholeNumber(top.cells[0])
	nodes, _ := wholeNumber(top.cells[1])
	if tasks == 0 || nodes == 0 || !fits(tasks, nodes) {
		return nil
	}
	list := len(t.rows) == 1+tasks*nodes && !slices.ContainsFunc(t.rows[1:], func(r record) bool { return r.reach() > 1 })
	pairs := len(t.rows) == 2+tasks && t.rows[1].cells[0] == top.cells[1] && t.rows[2].reach() == 2*nodes
	if list || pairs {
		return errorAt(ErrAmbiguous, top.line,
			`the first row may be the size, "tasks nodes": separate with spaces if so, or else set NodeNames to false`)
	}
	return nil
}

// findNumberedHeader looks for a header that findHeader cannot see, because it
// calls nodes by numbers or leaves some without a name.
func (t *table) findNumberedHeader() error {
	if t.header != nil {
		return nil
	}
	top := t.rows[0]
	corner := top.cells[0]
	switch {
	case t.options.NodeNames != nil:
		if !*t.options.NodeNames {
			return nil
		}
	case taskHeading.MatchString(corner), top.filled() > 1 && !top.hasValue():
	case len(t.rows) == 1:
		return nil
	case corner == "" && isName(t.rows[1].cells[0]):
	case numbersNodes(top.cells):
		return errorAt(ErrAmbiguous, top.line,
			"the first row counts up, so it may number the nodes or be a task's times: set NodeNames")
	default:
		return nil
	}
	if len(t.rows) == 1 {
		return errorAt(ErrFormat, top.line, "the file ends before any time")
	}
	t.header, t.rows = &top, t.rows[1:]
	return nil
}

// numbersNodes reports whether a row counts up too neatly to pass for times.
// Small tables do start with 1, 2, 3, so a count from 1 has to be longer.
func numbersNodes(cells []string) bool {
	if cells[0] == "" {
		return len(cells) > 2 && (cells[1] == "0" || cells[1] == "1") && countsUp(cells[1:])
	}
	if isName(cells[0]) {
		cells = cells[1:]
	}
	return countsUp(cells) && (len(cells) >= 3 && cells[0] == "0" || len(cells) >= 5 && cells[0] == "1")
}

// countsUp reports whether cells are consecutive whole numbers.
func countsUp(cells []string) bool {
	previous := 0
	for i, cell := range cells {
		n, ok := wholeNumber(cell)
		if !ok || i > 0 && n-1 != previous {
			return false
		}
		previous = n
	}
	return true
}

// findTaskNames decides whether the first column names the tasks.
func (t *table) findTaskNames() error {
	if t.options.TaskNames != nil {
		t.named = *t.options.TaskNames
		return nil
	}
	if t.header != nil && (t.header.cells[0] == "" || taskHeading.MatchString(t.header.cells[0])) {
		t.named = true
		return nil
	}
	column := make([]string, len(t.rows))
	for i, r := range t.rows {
		column[i] = r.cells[0]
	}
	name, value := slices.IndexFunc(column, isName), slices.IndexFunc(column, isValue)
	switch {
	case len(t.rows[0].cells) == 1:
	case name >= 0 && value >= 0:
		return errorAt(ErrAmbiguous, t.rows[name].line,
			"%.40q is not a time, but line %d starts with %.40q: correct it, or set TaskNames if both are names",
			column[name], t.rows[value].line, column[value])
	case name >= 0:
		t.named = true
	case len(column) >= 3 && countsUp(column):
		return errorAt(ErrAmbiguous, t.rows[0].line,
			"the first column counts up, so it may number the tasks or be a node's times: set TaskNames")
	}
	return nil
}

// checkSummaries refuses notes and totals, which would pass for tasks or nodes.
func (t *table) checkSummaries() error {
	if t.header != nil && t.options.NodeNames == nil {
		if i := slices.IndexFunc(t.header.cells, summary.MatchString); i >= 0 {
			return errorAt(ErrAmbiguous, t.header.line,
				"the column %q may not be a node: remove it, or set NodeNames if it is one", t.header.cells[i])
		}
	}
	if !t.named || t.options.TaskNames != nil {
		return nil
	}
	for _, r := range t.rows {
		switch {
		case summary.MatchString(r.cells[0]):
			return errorAt(ErrAmbiguous, r.line,
				"the row %q may not be a task: remove it, or set TaskNames if it is one", r.cells[0])
		case r.reach() == 1:
			return errorAt(ErrAmbiguous, r.line,
				"%.40q has no times: remove it if it is a note, or set TaskNames if it is a task that can run nowhere", r.cells[0])
		}
	}
	return nil
}
