package etc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// separators are those that are detected, the least likely to occur inside a
// cell first.
const separators = "\t;|,"

// So many lines, within so many bytes, are examined to tell a file's form.
const (
	lookahead      = 100
	lookaheadBytes = 16 << 20
)

// parse tells the form of text from its first lines and reads it.
func parse(text string, options ReadOptions) (Matrix, error) {
	start := firstLine(text)
	if start.done() {
		return Matrix{}, errorAt(ErrFormat, 1, "the file is empty")
	}
	if options.Separator != 0 {
		return readTable(text, options.Separator, options)
	}
	if isTrue(options.NodeNames) || isTrue(options.TaskNames) {
		return readTable(text, cmp.Or(findSeparator(text), ','), options)
	}

	title := ""
	for skipped := 0; skipped < lookahead && isTitle(start.text); skipped++ {
		title = start.text
		start.advance()
	}
	if size, ok := parseSize(start); ok {
		return readSized(start, size, options)
	}
	separator := findSeparator(text)
	if separator == ',' && !strings.Contains(title, ",") {
		list, err := isListWithCommas(start, options)
		if err != nil {
			return Matrix{}, err
		}
		if list {
			separator = 0
		}
	}
	if separator == 0 {
		return readBare(start, options)
	}
	return readTable(text, separator, options)
}

func isTrue(option *bool) bool { return option != nil && *option }

// isTitle reports whether a line holds no time, whatever its separator is.
func isTitle(line string) bool {
	if line == "" || isDigit(rune(line[0])) {
		return false
	}
	for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if isValue(strings.Trim(cell, ` "`)) {
			return false
		}
	}
	return true
}

// findSeparator returns the separator that makes rows of times out of the most
// of the first lines, or 0 if none splits a line that holds a value.
func findSeparator(text string) rune {
	text = text[:min(len(text), lookaheadBytes)]
	best, bestScore := rune(0), 0
	for _, separator := range separators {
		if !strings.ContainsRune(text, separator) {
			continue
		}
		// A clean row outweighs any number of rows with bad cells, which count
		// only so that the error is about those cells.
		score, seen := 0, 0
		for r, err := range records(text, separator) {
			if seen++; err != nil || seen > lookahead {
				break
			}
			if separator != ',' && strings.Contains(r.cells[0], `",`) {
				break // a comma ended a quoted cell, so the quotes are out of step
			}
			switch {
			case len(r.cells) < 2 || !r.hasValue():
			case slices.ContainsFunc(r.cells[1:], isName):
				score++
			default:
				score += lookahead
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// paddedFraction matches 12,05, which nobody writes for the times 12 and 5.
var paddedFraction = regexp.MustCompile(`,0\d`)

// isListWithCommas tells a list of times such as 12,5 from a table of two
// columns. A list needs Nodes, so without it the lines are a table, unless
// they could hardly be one.
func isListWithCommas(start cursor, options ReadOptions) (bool, error) {
	var example cursor
	doubtful, ragged := options.Nodes != 0, false
	for c, seen := start, 0; !c.done() && seen < lookahead; seen++ {
		if !isTime(c.text, cmp.Or(options.Decimal, ',')) && !isTime(c.text, cmp.Or(options.Decimal, '.')) {
			return false, nil
		}
		if !strings.Contains(c.text, ",") {
			ragged = true
		} else if example.done() {
			example = c
		}
		doubtful = doubtful || paddedFraction.MatchString(c.text)
		c.advance()
	}
	if options.Decimal == 0 && doubtful && !example.done() {
		return false, errorAt(ErrAmbiguous, example.number,
			"%.40q may be one time or several: set Decimal to the decimal mark, '.' or ','", example.text)
	}
	return options.Decimal == ',' || options.Decimal == '.' && ragged, nil
}
