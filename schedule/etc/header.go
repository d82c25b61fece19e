package etc

import "slices"

// findHeader takes the rows above the first one with a time. The first of them
// that spans the table is the header, and those above the header are titles.
func (t *table) findHeader() error {
	t.dropComments()
	t.dropNumberedTitles()
	first := slices.IndexFunc(t.rows, t.hasValue)
	if first < 0 {
		line := lineNumber(1)
		if len(t.rows) > 0 {
			line = t.rows[len(t.rows)-1].line
		}
		return errorAt(ErrFormat, line, "the file ends before any time")
	}
	if !isFalse(t.across.named) {
		t.restoreCorner(first)
		header := t.spanningRow(first)
		// A title may happen to span the table, but Task,1,2,3 is the likelier header.
		if r := t.rows[first]; (header < 0 || !t.heading.MatchString(t.cell(t.rows[header], 0))) &&
			t.isCorner(t.cell(r, 0), t.cell(r, 1)) && isNumbering(t.values(r)) && first+1 < len(t.rows) {
			header = first
		}
		if header >= 0 {
			t.takeHeader(header)
			return nil
		}
	}
	return t.dropTitles(first)
}

func (t *table) takeHeader(i int) { t.header, t.rows = new(t.rows[i]), t.rows[i+1:] }

// dropComments drops titles such as "# 4 tasks", whose number spaces would split off.
func (t *table) dropComments() {
	for t.separator == ' ' && len(t.rows) > 0 {
		r := t.rows[0]
		if values := count(t.values(r)); t.cell(r, 0) != "#" || values == 0 || values == int(r.width)-1 {
			return
		}
		t.rows = t.rows[1:]
	}
}

// dropNumberedTitles drops titles such as "Exported, 2024", which only a
// header below tells from a task. They must be too short to be rows, unless the
// header starts with a heading for names.
func (t *table) dropNumberedTitles() {
	reach, width := 0, 0
	for i, r := range t.rows[:min(len(t.rows), lookahead)] {
		wider := t.reach(r) > width || (t.reach(r) > reach || t.separator == ' ') && t.heading.MatchString(t.cell(r, 0))
		if wider && !t.isLone(r) && !t.hasValue(r) && slices.ContainsFunc(t.rows[:i], t.hasValue) &&
			i+1 < len(t.rows) && int(t.rows[i+1].width) >= t.reach(r) {
			t.rows = t.rows[i:]
			return
		}
		reach, width = max(reach, t.reach(r)), max(width, int(r.width))
	}
}

// restoreCorner gives a header its empty corner cell, which spaces cannot show.
// The header is the first row with a value if that numbers the columns, and
// otherwise the row above it.
func (t *table) restoreCorner(first int) {
	i := first - 1
	numbered := isNumbering(t.cells(t.rows[first])) || first == 0 && isTrue(t.across.named)
	if numbered && first+1 < len(t.rows) && t.rows[first].width < t.rows[first+1].width {
		i = first
	}
	if t.separator != ' ' || i < 0 {
		return
	}
	header, next := t.rows[i], t.rows[i+1]
	if header.width < 2 && !isTrue(t.across.named) || header.width >= next.width || t.heading.MatchString(t.cell(header, 0)) {
		return
	}
	_, whole := wholeNumber(t.cell(next, 0))
	named, indented := isName(t.cell(next, 0)), header.indent > next.indent
	if missing := t.upTo(next, isValue) - int(header.width); missing == 1 && named || missing <= 1 && indented && (named || whole) {
		t.rows[i] = header.withCorner()
	}
}

// spanningRow returns the first row above first that reaches as far as any row
// that fits the table. Notes make rows ragged, so failing that, it is enough to
// cover the times. It returns -1 if there is no such row.
func (t *table) spanningRow(first int) int {
	reach, widest := 0, 0
	for i, r := range t.rows {
		if t.reach(r) <= int(t.rows[first].width) {
			reach = max(reach, t.reach(r))
		}
		if i >= first {
			widest = max(widest, int(r.width))
		}
	}
	if i := slices.IndexFunc(t.rows[:first], func(r row) bool { return t.reach(r) == reach }); i >= 0 {
		return i
	}
	times := t.upTo(t.rows[first], isValue)
	return slices.IndexFunc(t.rows[:first], func(r row) bool { return !t.isLone(r) && times <= t.reach(r) && t.reach(r) <= widest })
}

// dropTitles drops the titles above first in a table without a header. A title
// fills one cell, or where spaces split it, has a blank line under it.
func (t *table) dropTitles(first int) error {
	body := t.rows[first]
	if t.separator == ' ' && first > 0 {
		if above := t.rows[first-1]; !t.isLone(above) && above.line+1 == body.line && !isFalse(t.across.named) {
			return errorAt(ErrAmbiguous, above.line, "the line has %d words and the next %d cells: "+
				"put names with spaces in quotes, or set %s to false if it is a title", above.width, body.width, t.across.option)
		}
		t.rows = t.rows[first:]
		return nil
	}
	// A title as wide as rows that start with names may be a task; checkRows asks.
	named := isName(t.cell(body, 0))
	for ; first > 0 && t.isLone(t.rows[0]) && (!named || t.rows[0].width != body.width); first-- {
		t.rows = t.rows[1:]
	}
	return nil
}

// findNumberedHeader looks for a header that findHeader cannot see, because it
// calls columns by numbers or leaves some without a name. The corner has to say so.
func (t *table) findNumberedHeader() error {
	for t.headingOf(t.left) == "" && t.findRow(t.left, isFilled) < 0 {
		t.left++
	}
	if t.header != nil || isFalse(t.across.named) {
		return nil
	}
	top := t.rows[0]
	corner := t.cell(top, t.left)
	switch {
	case isTrue(t.across.named), t.heading.MatchString(corner), !t.isLone(top) && !t.hasValue(top):
	case len(t.rows) == 1:
		return nil
	case t.isCorner(corner, t.cell(top, t.left+1)):
	case corner == "" && isName(t.cell(t.rows[1], t.left)) &&
		!slices.ContainsFunc(t.rows[1:], func(r row) bool { return t.cell(r, t.left) == "" }):
	default:
		return nil
	}
	if len(t.rows) == 1 {
		return errorAt(ErrFormat, top.line, "the file ends before any time")
	}
	t.takeHeader(0)
	return nil
}

// isCorner reports whether cell heads the names of the rows, given the cell
// beside or below it. Write lets a name such as Task/VM stand as it is, but never
// next to a whole number, so only there is it a heading.
func (t *table) isCorner(cell, next string) bool {
	_, whole := wholeNumber(next)
	return t.heading.MatchString(cell) || whole && bothAxes.MatchString(cell)
}
