package etc

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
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
	sample := sampleFrom(start)
	separator := sample.separator()
	spacedLine := sample.spacedLine(separator)

	title := ""
	for skipped := 0; skipped < lookahead && isTitle(start.text); skipped++ {
		title = start.text
		start.advance()
	}
	var m Matrix
	var err error
	if size, ok := parseSize(start); ok && !options.wantNames() {
		m, err = readSized(start, size, options)
		if next := start.following(); len(next.fields(1)) < 2 {
			return m, err
		}
	} else {
		m, err = readUnspaced(text, title, start, separator, options)
	}

	// Lines such as "1 200" may be times with separated thousands, or rows.
	if spacedLine == 0 || slices.ContainsFunc(sample, func(l sampleLine) bool { return paddedThousands.MatchString(l.text) }) {
		return m, err
	}
	spaced, spacedErr := readTable(text, ' ', options)
	switch {
	case err != nil, options.Decimal == ',' && separator == ',' && spacedErr == nil:
		return spaced, spacedErr
	case errors.Is(spacedErr, ErrFormat), options.Decimal != 0 && !options.wantNames():
		return m, nil
	case options.wantNames():
		separator = cmp.Or(separator, ',')
	}
	return Matrix{}, spacesInDoubt(spacedLine, separator)
}

// spacesInDoubt refuses a file that reads both with spaces between its cells
// and with separator, which is 0 for a list.
func spacesInDoubt(line lineNumber, separator rune) error {
	const doubt = "spaces may separate cells or thousands: set Separator to ' ' for cells, or else "
	if separator == 0 {
		return errorAt(ErrAmbiguous, line, doubt+"set Decimal to the decimal mark")
	}
	return errorAt(ErrAmbiguous, line, doubt+"to %q", separator)
}

// readUnspaced reads text as a table with separator or as a bare list, which
// would begin at start, under title.
func readUnspaced(text, title string, start cursor, separator rune, options ReadOptions) (Matrix, error) {
	if options.wantNames() {
		return readTable(text, cmp.Or(separator, ','), options)
	}
	list := separator == 0
	if separator == ',' && !strings.Contains(title, ",") {
		var err error
		if list, err = isListWithCommas(start, options); err != nil {
			return Matrix{}, err
		}
	}
	if list {
		return readBare(start, options)
	}
	return readTable(text, separator, options)
}

// isTitle reports whether a line holds no time.
func isTitle(line string) bool {
	return line != "" && !isDigit(rune(line[0])) && countValues(line[:min(len(line), lookaheadBytes)]) == 0
}

// Nobody writes 12,05 for the times 12 and 5, nor 12 050 for 12 and 50.
var (
	paddedFraction  = regexp.MustCompile(`,0\d`)
	paddedThousands = regexp.MustCompile(`^\d{1,3}( \d{3})* 0\d\d\b`)
)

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
