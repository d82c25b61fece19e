package etc

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// separators are the marks that may part cells, the least likely to occur
// inside a cell first.
const separators = "\t;|,"

// So many lines, and so many bytes of each, are examined to tell a file's form.
const (
	lookahead      = 100
	lookaheadBytes = 64 << 10
)

// A sample is the start of a file's first lines, with what is in quotes masked,
// so that no quoted name has a say in the separator.
type sample []sampleLine

type sampleLine struct {
	number lineNumber
	text   string
}

func sampleFrom(c cursor) (s sample) {
	for ; !c.done() && len(s) < lookahead; c.advance() {
		s = append(s, sampleLine{c.number, maskQuotes(c.raw)})
	}
	return s
}

// maskQuotes returns the start of line, with x for each name in quotes and 0 for
// each value.
func maskQuotes(line string) string {
	var masked []byte
	for len(masked) < lookaheadBytes {
		before, rest, _ := strings.Cut(line, `"`)
		quoted, after, closed := strings.Cut(rest, `"`)
		if !closed || len(before) > lookaheadBytes {
			return string(masked) + line[:min(len(line), lookaheadBytes)]
		}
		masked, line = append(masked, before...), after
		if quoted = strings.TrimSpace(quoted); isName(quoted) {
			masked = append(masked, 'x')
		} else if quoted != "" {
			masked = append(masked, '0')
		}
	}
	return string(masked)
}

// separator returns the one of separators that best makes a table of the sample,
// or 0 if none splits a value off any line.
func (s sample) separator() (best rune) {
	var bestScore []int
	for _, separator := range separators {
		if score := s.score(separator); score != nil && slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	return best
}

// score returns the evidence for a separator, weightiest first, or nil for none.
// A wrong separator leaves values inside cells of text, as a comma does in x;1,5;2,5.
func (s sample) score(separator rune) []int {
	var goodRows, headed, rows, headerWidth int
	for _, line := range s {
		cells := strings.Split(line.text, string(separator))
		values, hidden := 0, 0
		for _, cell := range cells {
			cell = strings.TrimSpace(cell)
			if strings.ContainsAny(cell, separators) && !isTimeWithEitherMark(cell) {
				hidden += countValues(cell)
			} else if isValue(cell) {
				values++
			}
		}
		if len(cells) < 2 || values == 0 {
			if headerWidth = len(cells); separator == ',' && strings.Contains(line.text, ", ") {
				headerWidth = 0 // prose
			}
			continue
		}
		if len(cells) == headerWidth {
			headed = 1
		}
		if values >= hidden {
			goodRows++
		}
		rows, headerWidth = rows+1, 0
	}
	if rows == 0 {
		return nil
	}
	return []int{goodRows, headed, rows}
}

// countValues returns the number of values in text, whatever its separator is.
func countValues(text string) (n int) {
	for cell := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if isValue(strings.Trim(cell, ` "`)) {
			n++
		}
	}
	return n
}

// partingComma matches a comma that is neither inside a number nor after a word of prose.
var partingComma = regexp.MustCompile(`(^|\D),\S|\d,(\D|$)`)

// spacedLine returns the number of a line which shows that spaces may part the
// cells in place of separator, or 0 if they cannot. Most lines with values must
// have spaces, and no separator but commas that may be decimal marks.
func (s sample) spacedLine(separator rune) (example lineNumber) {
	if !slices.ContainsFunc(s, func(line sampleLine) bool { return strings.ContainsAny(line.text, " \t") }) {
		return 0
	}
	lead := 0
	for _, line := range s {
		if separator == ',' && partingComma.MatchString(line.text) {
			return 0
		}
		cells := slices.Collect(splitAtSpaces(line.text))
		parted := strings.ContainsRune(line.text, separator)
		if parted && separator == ',' { // "job 1,42" is a name and a time
			parted = !hasTimesInARow(cells)
		}
		switch {
		case parted && countValues(line.text) > 0:
			lead--
		case !slices.ContainsFunc(cells, isValue):
		case parted, len(cells) == 1:
			lead--
		default:
			if lead++; example == 0 {
				example = line.number
			}
		}
	}
	if lead <= 0 {
		return 0
	}
	return example
}

func hasTimesInARow(cells []string) bool {
	for j := 1; j < len(cells); j++ {
		if isTimeWithEitherMark(cells[j-1]) && isTimeWithEitherMark(cells[j]) {
			return true
		}
	}
	return false
}

// splitAtSpaces leaves alone the no-break spaces that separate thousands.
func splitAtSpaces(line string) iter.Seq[string] {
	return strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' })
}
