package etc

import (
	"slices"
	"strings"
)

// spacesGuessed reports whether spaces separate the cells without the caller's word for it.
func (t *table) spacesGuessed() bool { return t.separator == ' ' && t.options.Separator == 0 }

// checkSizeLine refuses a table whose first row gives the size of the rest. That
// may be a list or pairs, which a spreadsheet padded with cells that would mean
// "cannot run", or it may be rows with spaces.
func (t *table) checkSizeLine() error {
	if t.header != nil || t.across.named != nil || len(t.rows) < 2 {
		return nil
	}
	top, rest := t.rows[0], t.rows[1:]
	tasks, _ := wholeNumber(t.cell(top, 0))
	nodes, _ := wholeNumber(t.cell(top, 1))
	if tasks == 0 || nodes == 0 || !fits(tasks, nodes) {
		return nil
	}
	shaped := func(rows []row, height, width int) bool {
		return len(rows) == height && !slices.ContainsFunc(rows, func(r row) bool { return t.reach(r) != width })
	}
	switch {
	case t.spacesGuessed() && top.width <= 3 && (shaped(rest, tasks, nodes) || t.options.Transpose && shaped(rest, nodes, tasks)):
		return errorAt(ErrAmbiguous, top.line,
			`the first row may be the size, "tasks nodes": remove it if so, or else set %s to false`, t.across.option)
	case len(rest) > 1 && shaped(rest, tasks*nodes, 1),
		shaped(rest[:1], 1, 1) && t.cell(rest[0], 0) == t.cell(top, 1) && shaped(rest[1:], tasks, 2*nodes):
		return errorAt(ErrAmbiguous, top.line,
			`the first row may be the size, "tasks nodes": separate with spaces if so, or else set %s to false`, t.across.option)
	}
	return nil
}

// checkSplitNames refuses names such as "Job 1" and "Job 2" between spaces, as
// their numbers would pass for times. A header with a corner shows the columns.
func (t *table) checkSplitNames() error {
	if !t.spacesGuessed() || t.headingOf(0) != "" || len(t.rows) < 2 {
		return nil
	}
	first, second := t.rows[0], t.rows[1]
	name := t.cell(first, 0)
	_, whole := wholeNumber(t.cell(first, 1))
	if isName(name) && name == t.cell(second, 0) && whole && t.cell(first, 1) != t.cell(second, 1) {
		return errorAt(ErrAmbiguous, first.line, "%.40q may be one name: put such names in quotes, or else set Separator to ' '",
			name+" "+t.cell(first, 1))
	}
	return nil
}

// checkRows refuses totals and footnotes, which would pass for rows of times.
func (t *table) checkRows() error {
	if t.down.named != nil || t.timeColumns() == 0 {
		return nil
	}
	// Setting the option to true would make names of the first column.
	settle := "set " + t.down.option
	if t.names != t.left {
		settle += " to false"
	}
	for _, r := range t.rows {
		for _, j := range []int{t.left, t.names} {
			if j >= 0 && !t.columns[j].holdsTimes() && summary.MatchString(t.cell(r, j)) {
				return errorAt(ErrAmbiguous, r.line, "the row %q may not be a %s: remove it, or %s if it is one", t.cell(r, j), t.down.noun, settle)
			}
		}
		if !t.hasTimes(r) {
			return errorAt(ErrAmbiguous, r.line, "%.40q has no times: remove it if it is a note, or %s if it is a %s",
				t.cell(r, t.reach(r)-1), settle, t.down.noun)
		}
	}
	return nil
}

func (t *table) hasTimes(r row) bool {
	for j, c := range t.columns {
		if c.holdsTimes() && t.cell(r, j) != "" {
			return true
		}
	}
	return false
}

// checkColumns refuses a header that may be a row of times, and columns of
// numbers whose heading says that they are something else.
func (t *table) checkColumns() error {
	if t.header == nil || t.across.named != nil {
		return nil
	}
	unsure := t.headingOf(t.left) == "" && t.hasValue(*t.header) // an empty corner is all that made it a header
	for j, c := range t.columns {
		switch heading := t.headingOf(j); {
		case !c.holdsTimes():
			if unsure && heading != "" {
				return t.errorInTop("the first row starts with an empty cell")
			}
		case summary.MatchString(heading),
			j > t.left && t.heading.MatchString(heading) && !strings.EqualFold(heading, "index"), // a likely name for a server
			t.options.Transpose && c&hasCell == 0:
			return errorAt(ErrAmbiguous, t.header.line,
				"the column %.40q may not be a %s: remove it, or set %s if it is one", heading, t.across.noun, t.across.option)
		}
	}
	return nil
}

func (t *table) errorInTop(cause string) error {
	return errorAt(ErrAmbiguous, t.top().line, "%s, so it may name the %ss or be a %s's times: set %s to true or false",
		cause, t.across.noun, t.down.noun, t.across.option)
}
