package etc

import (
	"iter"
	"slices"
)

// checkNumbering refuses a first row or column of times that may number the others.
func (t *table) checkNumbering() error {
	if t.header == nil && t.across.named == nil && len(t.rows) > 1 {
		if t.topCountsUp() {
			return t.errorInTop("the first row counts up")
		}
		if t.names >= 0 && t.heading.MatchString(t.cell(t.rows[0], t.names)) {
			return t.errorInTop("the first row has a heading")
		}
	}
	if t.down.named != nil || !t.columns[0].holdsTimes() && !t.columns[t.left].holdsTimes() || t.timeColumns() == 1 {
		return nil
	}
	first := t.column(slices.IndexFunc(t.columns, content.holdsTimes))
	if len(t.rows) >= 3 && countsUp(first) || t.options.Transpose && isNumbering(first) {
		return errorAt(ErrAmbiguous, t.rows[0].line, "the first column counts up, so it may number the %ss or be a %s's times: "+
			"set %s to true or false", t.down.noun, t.across.noun, t.down.option)
	}
	return nil
}

// topCountsUp reports whether the first row's times may number the columns.
func (t *table) topCountsUp() bool {
	top, second := t.rows[0], t.rows[1]
	if t.columns[0].holdsTimes() && t.cell(top, 0) == "" { // an empty corner
		return isNumbering(t.values(top))
	}
	if !isNumbering(t.timeCells(top)) {
		return false
	}
	name := func(i int) string { return t.cell(t.rows[i], t.names) }
	switch {
	case t.names < 0:
		if t.timeColumns() < 3 { // 1,2 alone is no evidence
			return false
		}
	case follows(name(0), name(1)): // T1 above T2 is a name
		return false
	case len(t.rows) > 2 && follows(name(1), name(2)): // and what is above T1 is not
		return true
	}
	// Examples often count on through the rows: 1,2,3 and then 4,5,6.
	return !countsUp(slices.Values(slices.AppendSeq(slices.Collect(t.timeCells(top)), t.timeCells(second))))
}

// follows reports whether next is name with its last character moved on by one.
func follows(name, next string) bool {
	last := len(name) - 1
	return len(next) == len(name) && next[:last] == name[:last] && next[last] == name[last]+1
}

// isNumbering reports whether two or more cells count up from 0 or 1.
func isNumbering(cells iter.Seq[string]) bool {
	for first := range cells {
		return (first == "0" || first == "1") && countsUp(cells) && count(cells) >= 2
	}
	return false
}

// countsUp reports whether cells are consecutive whole numbers.
func countsUp(cells iter.Seq[string]) bool {
	previous := -1
	for cell := range cells {
		n, ok := wholeNumber(cell)
		if !ok || previous >= 0 && n-1 != previous {
			return false
		}
		previous = n
	}
	return true
}
