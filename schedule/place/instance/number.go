package instance

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// parseWhole parses a whole number, which a spreadsheet may have written as 12.0 or 1.2E+04. The error calls it what.
func parseWhole(word, what string, least, most int64) (int64, error) {
	value, err := strconv.ParseFloat(word, 64)
	isWhole := err == nil && value == math.Trunc(value)
	if !isWhole || value < float64(least) || value > float64(most) {
		return 0, fmt.Errorf("%s is %.40q, want a whole number from %d to %d", what, word, least, most)
	}
	return int64(value), nil
}

// groupMarks may stand between the thousands of a number.
const groupMarks = ",. '’\u00a0\u202f"

var (
	// oneMark has a mark that may set off either thousands or decimals.
	oneMark = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

	// grouped has thousands, and perhaps one or two decimals that are 0.
	grouped = regexp.MustCompile(`^([1-9]\d{0,2}(?:[` + groupMarks + `]\d{3})+)(?:[.,]00?)?$`)

	decimalComma = regexp.MustCompile(`^(\d+),(0+|\d+[eE]\+?\d+)$`)
)

// plainNumber returns a cell without the marks between its thousands, and with a point for a decimal comma. A cell such
// as 32.000 is ambiguous, and so is 32,000 unless commas are the table's separator. The error calls it what.
func plainNumber(cell, what string, separator rune) (string, error) {
	if !strings.ContainsAny(cell, groupMarks) {
		return cell, nil
	}
	hasThousandsComma := separator == ',' && strings.Contains(cell, ",")
	if oneMark.MatchString(cell) && !hasThousandsComma {
		return "", fmt.Errorf("%s is %q, which may have thousands or decimals, want digits alone", what, cell)
	}

	if match := grouped.FindStringSubmatch(cell); match != nil && usesOneMark(match[1]) {
		groups := strings.FieldsFunc(match[1], func(c rune) bool { return !unicode.IsDigit(c) })
		return strings.Join(groups, ""), nil
	}
	return decimalComma.ReplaceAllString(cell, "$1.$2"), nil
}

// usesOneMark reports whether all that is not a digit in a number is the same, which it is not in 32,000.000.
func usesOneMark(number string) bool {
	marks := []rune(strings.Join(strings.FieldsFunc(number, unicode.IsDigit), ""))
	return len(slices.Compact(marks)) == 1
}
