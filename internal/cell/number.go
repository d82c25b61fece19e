// Package cell parses the values that people type into a spreadsheet: numbers, durations, dates and amounts.
//
// An error completes the words `the cell is "text", ` and says what to write in its place.
package cell

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Notation says how to read a number such as 1,234 or 1.234, whose mark may begin a fraction or set thousands apart.
// All other numbers show their own decimal mark. The zero value refuses both.
type Notation struct {
	// Decimal is the decimal mark, '.' or ','. The other one then sets thousands apart. 0 means that it is not known.
	Decimal rune

	// Usual is a mark that begins a fraction while Decimal is not known. 0 means none.
	Usual rune
}

var (
	twoReadings = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	pointNumber = regexp.MustCompile(`^[+-]?(\d{1,3}([, '’]\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?$`)
	swapMarks   = strings.NewReplacer(".", ",", ",", ".")
	dropGroups  = strings.NewReplacer(",", "", " ", "", "'", "", "’", "")

	errNumber = errors.New("want a number")
)

// ErrTwoReadings is the error for a number such as 1,234 whose notation is not known.
var ErrTwoReadings = errors.New("which may have thousands or decimals: write thousands without a mark")

// Number parses a finite number, which may have a decimal comma and marks between its thousands.
func (n Notation) Number(text string) (float64, error) {
	mark := shownMark(text)
	if twoReadings.MatchString(text) {
		switch {
		case n.Decimal != 0:
			mark = n.Decimal
		case mark != n.Usual:
			return 0, ErrTwoReadings
		}
	}
	if mark == ',' {
		text = swapMarks.Replace(text)
	}
	if !pointNumber.MatchString(text) {
		return 0, errNumber
	}
	value, err := strconv.ParseFloat(dropGroups.Replace(text), 64)
	if err != nil {
		return 0, errNumber
	}
	return value, nil
}

// Whole parses a whole number from least to most, which a spreadsheet may have written as 12.0.
func (n Notation) Whole(text string, least, most int64) (int64, error) {
	value, err := n.Number(text)
	if err != nil && !errors.Is(err, errNumber) {
		return 0, err
	}
	inRange := value >= float64(least) && value <= float64(most)
	if err != nil || !inRange || value != math.Trunc(value) {
		return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
	}
	return int64(value), nil
}

// IsNumber reports whether text is a number in some notation.
func IsNumber(text string) bool {
	_, err := Notation{Decimal: '.'}.Number(text)
	return err == nil
}

// DecimalMark returns the decimal mark that the number at the start of text proves, or 0 if it proves none.
func DecimalMark(text string) rune {
	number, _ := cutNumber(text)
	if twoReadings.MatchString(number) || !IsNumber(number) {
		return 0
	}
	return shownMark(number)
}

// shownMark returns the last mark in a number, or the other mark if that one repeats. It returns 0 if there is none.
func shownMark(number string) rune {
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return 0
	}
	mark := number[last : last+1]
	if strings.Count(number, mark) > 1 {
		mark = swapMarks.Replace(mark)
	}
	return rune(mark[0])
}

var leadingNumber = regexp.MustCompile(`^[+-]?[\d.,'’ ]*\d([eE][+-]?\d+)?`)

// cutNumber splits text after the number with which it begins, if any.
func cutNumber(text string) (number, rest string) {
	number = leadingNumber.FindString(text)
	return number, strings.TrimSpace(text[len(number):])
}

// Bool parses yes or no.
func Bool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "yes", "y", "true", "x", "1":
		return true, nil
	case "no", "n", "false", "0":
		return false, nil
	}
	return false, errors.New("want yes or no")
}

// IsBlank reports whether a cell says that it has no value.
func IsBlank(text string) bool {
	switch strings.ToLower(text) {
	case "", "-", "–", "—", "none":
		return true
	}
	return IsUnknown(text)
}

// IsUnknown reports whether a blank cell may stand for a value that its author did not know.
func IsUnknown(text string) bool {
	switch strings.ToLower(text) {
	case "n/a", "na", "null", "nan":
		return true
	}
	return false
}
