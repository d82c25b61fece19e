package etc

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// valueLike matches what was meant as a time, even a bad one. Taking such a
	// cell for a name would hide the mistake and drop a row or a column.
	valueLike = regexp.MustCompile(`(?i)^([-+−]?[.,]?\d[\d.,` + spacers + `]*(e[-+]?\d+)?|-inf|nan|#?n/?a|null|#\S+[!?])$`)
	// taskHeading matches the usual headings of a column of task names.
	taskHeading = regexp.MustCompile(`(?i)^(#|id|name|index|(task|job)s?[ _/\\-]*(id|name|no\.?|#|nodes?|machines?)?)$`)
	// summary matches the names of rows and columns computed from the others.
	summary = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|average|mean):?$`)
)

// isName reports whether a trimmed cell can only be a name.
func isName(cell string) bool {
	if cell != "" && isDigit(rune(cell[0])) && strings.TrimLeft(cell, "0123456789.,") == "" {
		return false // most cells, without the cost of a match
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
func nameAt(line int, cell string) (string, error) {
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
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return name
		}
		seen[name] = true
	}
	return ""
}
