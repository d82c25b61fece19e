package etc

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	taskWord = `(task|job|cloudlet)s?`
	nodeWord = `(node|machine|vm|host|server|processor|resource)s?`
)

var (
	// valueLike matches what was meant as a time, even a bad one. Taking such a
	// cell for a name would hide the mistake and drop a row or a column.
	valueLike = regexp.MustCompile(`(?i)^([-+−]?[.,]?\d[\d.,` + spacers + `]*(e[-+]?\d+)?|-inf|nan|#?n/?a|null|#\S+[!?])$`)
	// taskHeading matches the usual headings of a column of task names. It and
	// summary decide which names carry an apostrophe in the files that exist,
	// so they must not change.
	taskHeading = regexp.MustCompile(`(?i)^(#|id|name|index|(task|job)s?[ _/\\-]*(id|name|no\.?|#|nodes?|machines?)?)$`)
	// taskOrNodeHeading stands in for taskHeading where the rows are nodes.
	taskOrNodeHeading = regexp.MustCompile(taskHeading.String() + `|^` + nodeWord + `[ _-]*(id|name|no\.?|#)?$|` + bothAxes.String())
	// bothAxes matches a corner cell such as Task/VM.
	bothAxes = regexp.MustCompile(`(?i)^(` + taskWord + ` ?[/\\] ?` + nodeWord + `|` + nodeWord + ` ?[/\\] ?` + taskWord + `)$`)
	// notesHeading matches the usual headings of a column of notes.
	notesHeading = regexp.MustCompile(`(?i)^(note|comment|remark)s?$`)
	// summary matches the names of rows and columns computed from the others.
	summary = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|average|mean):?$`)
)

// isName reports whether a trimmed cell can only be a name.
func isName(cell string) bool {
	// Most cells are settled without the cost of a match.
	switch {
	case cell == "", isDigit(rune(cell[0])) && strings.TrimLeft(cell, "0123456789.,") == "":
		return false
	case 'A' <= cell[0] && cell[0] <= 'z' && !strings.ContainsAny(cell[:1], "iInN"): // not inf, NaN, n/a or null
		return true
	}
	return !cannotRun(cell) && !valueLike.MatchString(cell)
}

// isValue reports whether a trimmed cell is filled in and is no name.
func isValue(cell string) bool {
	return cell != "" && !isName(cell)
}

// needsApostrophe reports whether a spreadsheet would run name as a formula,
// or Read take it for something else. Apostrophes that the name already
// starts with are skipped, so that escaping can be undone.
func needsApostrophe(name string) bool {
	name = strings.TrimLeft(name, "'")
	return name != "" && (strings.ContainsAny(name[:1], "=+-@") ||
		!isName(name) || taskHeading.MatchString(name) || summary.MatchString(name))
}

// quoteName makes a CSV cell that nameAt reads back as name. The cell is always
// in quotes, as any separator inside could pass for the file's own.
func quoteName(name string) string {
	if needsApostrophe(name) {
		name = "'" + name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// nameAt reads a trimmed cell as a name. A name wrapped over lines is joined.
func nameAt(line lineNumber, cell string) (string, error) {
	name := strings.ReplaceAll(strings.ReplaceAll(cell, "\n", " "), "\t", " ")
	if !isWritable(name) {
		return "", errorAt(ErrFormat, line, "the name %.40q is not printable UTF-8: save the file as UTF-8", cell)
	}
	if needsApostrophe(name) {
		name = strings.TrimPrefix(name, "'")
	}
	return strings.Clone(name), nil // a name must not keep the whole file in memory
}

// isWritable reports whether name survives being written and read.
func isWritable(name string) bool {
	return name != "" && name == strings.TrimSpace(name) &&
		utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

// repeated returns a name that occurs twice, or "" if none does.
func repeated(names []string) string {
	sorted := slices.Clone(names) // a map would take three times the memory
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return sorted[i]
		}
	}
	return ""
}
