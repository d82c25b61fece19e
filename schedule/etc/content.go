package etc

import (
	"iter"
	"regexp"
	"slices"
)

// A content sums up the cells of a column, or of a row, to tell times from text.
type content uint8

const (
	hasCell   content = 1 << iota // one that is filled in
	hasNumber                     // or "-" or inf
	hasName                       // text of any kind
	hasWord                       // text that is no mistyped time
	hasCode                       // text such as T1, which alone may be the mistyped O1
	noTimes                       // the verdict: names, notes or a margin
)

var (
	code = regexp.MustCompile(`^\pL[\d.,]+$`)
	// word matches a date, and text with no digit before its first letter. It
	// leaves out 4O, 12 min, 1:30 and ~5, which were meant as times.
	word = regexp.MustCompile(`^(\D*(\pL|$)|\d+[-/]\d+[-/]\d+)`)
)

// add takes in one more cell.
func (c *content) add(cell string) {
	switch {
	case cell == "":
		return
	case !isName(cell):
		*c |= hasNumber
	case *c&hasWord != 0:
	case *c&hasCode == 0 && code.MatchString(cell):
		*c |= hasName | hasCode
	case word.MatchString(cell):
		*c |= hasName | hasWord
	default:
		*c |= hasName
	}
	*c |= hasCell
}

// isText reports whether the cells under heading are names or notes. Unless they
// are headed as notes, one number among them makes them times, so that a typo is
// an error and drops nothing.
func (c content) isText(heading string) bool {
	if c&(hasNumber|hasName) != hasNumber && notesHeading.MatchString(heading) {
		return true
	}
	return c&(hasNumber|hasWord) == hasWord
}

func (c content) holdsTimes() bool { return c&noTimes == 0 }

// A fitness says how well a column or a row of text would serve as names.
type fitness int

const (
	unfit    fitness = iota // it has gaps, or is headed as notes
	repeats                 // a cell occurs twice
	distinct                // no cell does
	headed                  // its heading says that it holds names
)

func (t *table) fitnessOf(heading string, cells iter.Seq[string]) fitness {
	switch {
	case t.heading.MatchString(heading):
		return headed
	case notesHeading.MatchString(heading):
		return unfit
	}
	switch names := slices.Collect(cells); {
	case slices.Contains(names, ""):
		return unfit
	case repeated(names) != "":
		return repeats
	}
	return distinct
}
