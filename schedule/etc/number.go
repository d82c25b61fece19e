package etc

import (
	"errors"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// spacers separate thousands whichever the decimal mark is.
const spacers = " '’\u00a0\u2009\u202f"

var (
	// grouped matches a number with separated thousands, by decimal mark.
	grouped = map[rune]*regexp.Regexp{
		'.': regexp.MustCompile(`^[1-9]\d{0,2}([,` + spacers + `]\d{3})+(\.\d*)?$`),
		',': regexp.MustCompile(`^[1-9]\d{0,2}([.` + spacers + `]\d{3})+(,\d*)?$`),
	}

	errNotNumber = errors.New(`is not a time: want a number, or "-" or "inf" where the task cannot run`)
	errNegative  = errors.New("is negative, want a time of at least 0")
	errOverflow  = errors.New("is too large for a float64")
)

// cannotRun reports whether a trimmed cell says that the task cannot run.
func cannotRun(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "–", "—", "inf", "+inf", "infinity", "∞":
		return true
	}
	return false
}

// parseTime reads a trimmed cell whose decimal mark is mark. Its errors
// complete a sentence that starts with the cell.
func parseTime(cell string, mark rune) (float64, error) {
	if !isPlain(cell, mark) {
		if cannotRun(cell) {
			return math.Inf(1), nil
		}
		if !grouped[mark].MatchString(cell) {
			return 0, errNotNumber
		}
		cell = strings.Map(func(r rune) rune {
			if r == mark || isDigit(r) {
				return r
			}
			return -1
		}, cell)
	}
	if mark == ',' {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	time, err := strconv.ParseFloat(cell, 64)
	switch {
	case err == nil && time >= 0:
		return math.Abs(time), nil // -0 is 0
	case time < 0:
		return 0, errNegative
	case errors.Is(err, strconv.ErrRange):
		return 0, errOverflow
	}
	return 0, errNotNumber
}

// isPlain reports whether cell has a digit and only the characters of a
// decimal number. It keeps "NaN", "0x1p3" and "1_0" from strconv.ParseFloat.
func isPlain(cell string, mark rune) bool {
	digits := false
	for _, r := range cell {
		if isDigit(r) {
			digits = true
		} else if r != mark && r != 'e' && r != 'E' && r != '+' && r != '-' {
			return false
		}
	}
	return digits
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isTime(cell string, mark rune) bool {
	_, err := parseTime(cell, mark)
	return err == nil
}

func isTimeWithEitherMark(cell string) bool { return isTime(cell, '.') || isTime(cell, ',') }

// wholeNumber reads a cell of digits alone. One too large for an int gives
// math.MaxInt, which is past every limit.
func wholeNumber(cell string) (n int, ok bool) {
	if cell == "" || strings.TrimLeft(cell, "0123456789") != "" {
		return 0, false
	}
	n, _ = strconv.Atoi(cell)
	return n, true
}

// decimalMark finds the decimal mark of cells, which come with their lines.
// The first cell that is a time with only one of the marks decides. Failing
// that, a cell such as 1,234 is a fraction if its mark is the usual one for
// this kind of file (0 for neither), and otherwise ambiguous.
func decimalMark(cells iter.Seq2[lineNumber, string], usual rune) (rune, error) {
	var doubt error
	for line, cell := range cells {
		if !strings.ContainsAny(cell, ".,") {
			continue
		}
		point, comma := isTime(cell, '.'), isTime(cell, ',')
		switch {
		case point && !comma:
			return '.', nil
		case comma && !point:
			return ',', nil
		case point && doubt == nil && !strings.ContainsRune(cell, usual):
			doubt = errorAt(ErrAmbiguous, line,
				"%.40q may be a fraction or thousands: set Decimal to the decimal mark, '.' or ','", cell)
		}
	}
	if usual == 0 {
		return '.', doubt
	}
	return usual, doubt
}

// timeAt is parseTime with an error that locates the cell.
func timeAt(line lineNumber, cell string, mark rune) (float64, error) {
	time, err := parseTime(cell, mark)
	switch {
	case err == nil:
		return time, nil
	case isTimeWithEitherMark(cell):
		return 0, errorAt(ErrFormat, line, "%.40q does not fit the file's decimal mark, %q", cell, mark)
	}
	return 0, errorAt(ErrFormat, line, "%.40q %v", cell, err)
}
