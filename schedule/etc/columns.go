package etc

import (
	"iter"
	"slices"
)

// findText marks the columns of names or notes.
func (t *table) findText() error {
	t.survey()
	if t.options.Transpose && t.dropTextRows() {
		if len(t.rows) == 0 {
			return errorAt(ErrFormat, 1, "the file ends before any time")
		}
		t.survey()
	}
	for j, c := range t.columns {
		if c.isText(t.headingOf(j)) {
			t.columns[j] |= noTimes
		}
	}
	return nil
}

// survey sums up the content of every column.
func (t *table) survey() {
	width := t.width()
	for _, r := range t.rows {
		width = max(width, t.reach(r))
	}
	t.columns = make([]content, width)
	for _, r := range t.rows {
		for j := range min(width, int(r.width)) {
			t.columns[j].add(t.cell(r, j))
		}
	}
}

// width returns the number of columns that the top row stands for.
func (t *table) width() int {
	if t.header == nil {
		return int(t.rows[0].width)
	}
	return max(t.reach(*t.header), int(min(t.header.width, t.rows[0].width)))
}

// dropTextRows drops the rows with text in place of times, which in a transposed
// table are about the tasks, and reports whether there were any. One that would
// name the tasks better than the header replaces it.
func (t *table) dropTextRows() (dropped bool) {
	overTimes := func(r row) iter.Seq[string] {
		return func(yield func(string) bool) {
			for j := t.left + 1; j < len(t.columns); j++ {
				if t.columns[j]&hasNumber != 0 && !yield(t.cell(r, j)) {
					return
				}
			}
		}
	}
	fitnessOf := func(r row) fitness { return t.fitnessOf(t.cell(r, t.left), overTimes(r)) }
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool {
		var c content
		for cell := range overTimes(r) {
			c.add(cell)
		}
		if label := t.cell(r, t.left); isValue(label) || !c.isText(label) {
			return false
		}
		if t.header == nil && t.across.named == nil && fitnessOf(r) == headed || t.header != nil && fitnessOf(r) > fitnessOf(*t.header) {
			t.header = new(r)
		}
		dropped = true
		return true
	})
	return dropped
}

// checkWidths refuses a row that is longer or shorter than the top one, unless
// only by notes or spare empty cells. A short row may have been cut off.
func (t *table) checkWidths() error {
	width := t.width()
	need := width
	for need > 0 && !t.columns[need-1].holdsTimes() {
		need--
	}
	for _, r := range t.rows {
		bad := int(r.width) < need
		for j := width; j < t.reach(r); j++ {
			bad = bad || t.columns[j].holdsTimes() && t.cell(r, j) != ""
		}
		if bad {
			return errorAt(ErrFormat, r.line, "the row ends at cell %d, but line %d at cell %d", r.width, t.top().line, width)
		}
	}
	for j := width; j < len(t.columns); j++ {
		t.columns[j] |= noTimes
	}
	return nil
}

// findNames picks the column that names the rows: the fittest column of text, or
// else the first column, which may do so with numbers too.
func (t *table) findNames() error {
	if isFalse(t.down.named) {
		return nil
	}
	first := &t.columns[t.left]
	corner := t.headingOf(t.left)
	switch {
	case isTrue(t.down.named):
		t.names, *first = t.left, *first|noTimes
		return nil
	case !first.holdsTimes():
	case t.header != nil && (corner == "" || t.isCorner(corner, t.cell(t.rows[0], t.left))),
		*first&(hasName|hasNumber) == hasName && t.findRow(t.left, func(cell string) bool { return !isName(cell) }) < 0:
		t.names, *first = t.left, *first|noTimes
	case *first&hasName != 0 && t.findRow(t.left, isValue) >= 0 && len(t.columns) > 1:
		name, value := t.rows[t.findRow(t.left, isName)], t.rows[t.findRow(t.left, isValue)]
		return errorAt(ErrAmbiguous, name.line, "%.40q is not a time, but line %d starts with %.40q: correct it, or set %s if both are names (%s)",
			t.cell(name, t.left), value.line, t.cell(value, t.left), t.down.option, t.columnLabel(t.left))
	}
	// A gap among names is an error later, as it may be a row of units or totals.
	if !first.holdsTimes() && (t.findRow(t.left, isEmpty) < 0 || !notesHeading.MatchString(corner)) {
		t.names = t.left
		if !slices.ContainsFunc(t.columns[t.left+1:], func(c content) bool { return !c.holdsTimes() }) {
			return nil
		}
	}

	best := repeats
	for j, c := range t.columns {
		if c.holdsTimes() {
			continue
		}
		if fit := t.fitnessOf(t.headingOf(j), t.column(j)); fit > best {
			t.names, best = j, fit
		}
	}
	return nil
}

// dropMargins marks the empty columns that have no heading. In a table without
// a header they may be nodes that can run nothing: those between others are,
// and for those at an edge, Nodes has to tell.
func (t *table) dropMargins() error {
	blank := func(j int) bool { return t.columns[j]&hasCell == 0 && t.headingOf(j) == "" }
	if t.header != nil || t.options.Transpose {
		for j := range t.columns {
			if blank(j) {
				t.columns[j] |= noTimes
			}
		}
		return nil
	}
	right := len(t.columns)
	for blank(right - 1) {
		right--
	}
	inner := 0
	for _, c := range t.columns[t.left:right] {
		if c.holdsTimes() {
			inner++
		}
	}
	for _, margin := range []struct {
		columns []content
		beside  content
	}{{t.columns[:t.left], t.columns[t.left]}, {t.columns[right:], t.columns[right-1]}} {
		switch {
		case len(margin.columns) == 0:
		case !margin.beside.holdsTimes(), t.options.Nodes == inner:
			for j := range margin.columns {
				margin.columns[j] |= noTimes
			}
		case t.options.Nodes == 0:
			return errorAt(ErrAmbiguous, t.top().line,
				"an empty column at the edge may be a margin or a node that can run nothing: set Nodes, to %d for a margin", inner)
		}
	}
	return nil
}
