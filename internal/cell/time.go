package cell

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// Day is the length of "1d". Plans know no working hours.
const Day = 24 * time.Hour

// longest is the horizon of package workflow.
const longest = 36 * 365 * Day

// TimeUnit returns the unit that a word in lower case names. A pattern such as h:mm names its first unit.
func TimeUnit(word string) (unit time.Duration, ok bool) {
	switch word {
	case "ns":
		return time.Nanosecond, true
	case "us", "µs", "μs":
		return time.Microsecond, true
	case "ms", "msec", "millis", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds", "h:mm:ss", "hh:mm:ss":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes", "m:ss", "mm:ss":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours", "h:mm", "hh:mm":
		return time.Hour, true
	case "d", "day", "days":
		return Day, true
	case "w", "wk", "wks", "week", "weeks":
		return 7 * Day, true
	}
	return 0, false
}

var errDuration = errors.New("want a duration such as 90, 2m, 1h30m, 3d or 0:01:30")

// Duration parses a bare number, terms such as "1h30m" or "2 min", a clock's "0:01:30", or terms and then a clock.
// unit is the unit that the cell's column names, or 0 if it names none. A bare number is then in seconds.
func (n Notation) Duration(text string, unit time.Duration) (time.Duration, error) {
	text, negative := strings.CutPrefix(strings.ToLower(text), "-")
	nanoseconds, err := n.nanoseconds(text, unit)
	if err != nil {
		return 0, err
	}
	if nanoseconds > float64(longest) {
		return 0, errors.New("want at most 36 years")
	}
	if negative {
		nanoseconds = -nanoseconds
	}
	return time.Duration(math.Round(nanoseconds)), nil
}

func (n Notation) nanoseconds(text string, columnUnit time.Duration) (float64, error) {
	if IsNumber(text) && !strings.HasPrefix(text, "-") {
		if columnUnit == 0 {
			columnUnit = time.Second
		}
		value, err := n.Number(text)
		return value * float64(columnUnit), err
	}

	sum := 0.0
	for {
		if IsClock(text) {
			last, err := clock(text, columnUnit)
			return sum + last, err
		}
		term, rest, err := n.cutTerm(text)
		if err != nil {
			return 0, err
		}
		sum += term
		if rest == "" {
			return sum, nil
		}
		text = rest
	}
}

// cutTerm parses the number and the unit with which text begins.
func (n Notation) cutTerm(text string) (nanoseconds float64, rest string, err error) {
	number, afterNumber := cutNumber(text)
	rest = strings.TrimLeftFunc(afterNumber, unicode.IsLetter)
	unit, known := TimeUnit(strings.TrimSuffix(afterNumber, rest))
	if !known || !IsNumber(number) || strings.HasPrefix(number, "-") {
		return 0, "", errDuration
	}
	value, err := n.Number(number)
	if rest == "." { // of an abbreviation
		rest = ""
	}
	return value * float64(unit), strings.TrimLeft(rest, ", "), err
}

var clockPattern = regexp.MustCompile(`^(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?$`)

// IsClock reports whether text is like 1:30 or 0:01:30.
func IsClock(text string) bool { return clockPattern.MatchString(text) }

// clock returns the nanoseconds of a text for which IsClock holds.
func clock(text string, columnUnit time.Duration) (float64, error) {
	parts := clockPattern.FindStringSubmatch(text)
	first, second, third := parts[1], parts[2], strings.Replace(parts[3], ",", ".", 1)
	switch {
	case third != "":
		text = first + "h" + second + "m" + third + "s"
	case columnUnit == time.Hour:
		text = first + "h" + second + "m"
	case columnUnit == time.Minute:
		text = first + "m" + second + "s"
	default:
		return 0, errors.New("which may be hours or minutes: write " +
			first + "h" + second + "m or " + first + "m" + second + "s, or put (h:mm) or (m:ss) in the header")
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errDuration
	}
	return float64(d), nil
}

var datePattern = regexp.MustCompile(`^\d{1,4}[-/.](\d{1,2}|\pL{3,})[-/.]\d{1,4}|^(\d{1,2} )?\pL{3,} .*\d{4}`)

// IsDate reports whether text looks like a calendar date in any country's order.
func IsDate(text string) bool { return datePattern.MatchString(text) && !IsNumber(text) }

// dateLayouts leaves out 1/2/2006, whose order differs between countries.
var dateLayouts = []string{"2006-1-2", "2006/1/2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006"}

// Date parses a date, which may have a time of day. It has no time zone.
func Date(text string) (date time.Time, hasTime bool, err error) {
	for _, day := range dateLayouts {
		for _, timeOfDay := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05"} {
			if date, err := time.Parse(day+timeOfDay, text); err == nil {
				return date, timeOfDay != "", nil
			}
		}
	}
	return time.Time{}, false, errors.New("want a date with the year first, such as 2027-03-01 or 2027-03-01 17:00")
}
