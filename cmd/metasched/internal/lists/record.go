package lists

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/internal/sheet"
)

// A record reads the cells of one row. It keeps its first error. A column that is missing reads as a blank cell, and
// a blank cell as the zero value.
type record struct {
	table *table
	row   sheet.Row
	err   error
}

// check records an error, if there is one, about the cell in a column.
func (r *record) check(c *column, err error) {
	if errors.Is(err, cell.ErrTwoReadings) {
		err = fmt.Errorf("%w, or set -decimal", err)
	}
	if err != nil && r.err == nil {
		r.err = r.table.errorf(r.row.Line, "%s is %.60q, %w", c.heading, r.row.Cell(c.index), err)
	}
}

// cell returns the text in a column, or "" if it is blank.
func (r *record) cell(c *column) string {
	if c == nil || cell.IsBlank(r.row.Cell(c.index)) {
		return ""
	}
	return r.row.Cell(c.index)
}

func (r *record) text(f field) string { return r.cell(r.table.column(f)) }

// name returns the row's name, which may be a word such as "none". It is "" only in a table without names.
func (r *record) name() string {
	c := r.table.column(nameField)
	if c == nil {
		return ""
	}
	name := r.row.Cell(c.index)
	if name == "" {
		r.check(c, errors.New("want a name"))
	}
	return name
}

// parse applies a parser to the cell in a column, unless that is blank.
func parse[T any](r *record, c *column, parser func(text string) (T, error)) (value T, filled bool) {
	text := r.cell(c)
	if text == "" {
		return value, false
	}
	value, err := parser(text)
	r.check(c, err)
	return value, true
}

// whole returns a whole number from least to most, or the fallback if the cell is blank.
func (r *record) whole(f field, least, most, fallback int) int {
	value, filled := parse(r, r.table.column(f), func(text string) (int64, error) {
		return r.table.notation.Whole(text, int64(least), int64(most))
	})
	if !filled {
		return fallback
	}
	return int(value)
}

// positive returns a number above 0. The planners would take a 0 for a 1.
func (r *record) positive(f field) float64 {
	value, _ := parse(r, r.table.column(f), func(text string) (float64, error) {
		value, err := r.table.notation.Number(text)
		if err == nil && value <= 0 {
			return 0, errors.New("want a number above 0")
		}
		return value, err
	})
	return value
}

func (r *record) yes(f field) bool {
	value, _ := parse(r, r.table.column(f), cell.Bool)
	return value
}

// duration returns a duration of at least 0.
func (r *record) duration(c *column) (d time.Duration, filled bool) {
	return parse(r, c, func(text string) (time.Duration, error) {
		d, err := r.table.notation.Duration(text, c.timeUnit())
		if d < 0 {
			return 0, errors.New("want at least 0")
		}
		return d, err
	})
}

// sizedNode matches a node's name such as "vm (M)", whose letter is no unit.
var sizedNode = regexp.MustCompile(`[(\[][A-Z][)\]]$`)

// timeUnit returns the unit in the column's heading, or 0.
func (c *column) timeUnit() time.Duration {
	if !c.field.isTime() && sizedNode.MatchString(c.heading) {
		return 0
	}
	unit, _ := cell.TimeUnit(c.unit)
	return unit
}

// serialDate matches the numbers by which spreadsheets count the days from 2009 to 2064.
var serialDate = regexp.MustCompile(`^[45]\d{4}([.,]\d+)?$`)

// moment returns the time from the start of the plan until a due time, a deadline or a release, or nil if the cell is
// blank. start is the date at which the plan starts, or zero.
func (r *record) moment(f field, start time.Time) *time.Duration {
	c := r.table.column(f)
	moment, filled := parse(r, c, func(text string) (time.Duration, error) {
		startsAtMidnight := start.Equal(start.Truncate(cell.Day))
		switch {
		case cell.IsDate(text):
			return untilDate(text, f, start)
		case serialDate.MatchString(text) && c.unit == "" && slices.Contains(words(c.heading), "date"):
			return 0, errors.New("which may be a spreadsheet's number for a date: write it like 2027-03-01, or add a unit")
		case cell.IsNumber(text):
			return r.table.notation.Duration(text, r.table.bareUnit(c))
		case cell.IsClock(text) && !startsAtMidnight:
			return 0, errors.New("which may be a time of day or a time after -start: add the date, or write it like 2h30m")
		}
		return r.table.notation.Duration(text, c.timeUnit())
	})
	if !filled {
		return nil
	}
	return &moment
}

// untilDate takes a date without a time of day for the whole of that day: a task may start at its beginning, and
// finish at its end.
func untilDate(text string, f field, start time.Time) (time.Duration, error) {
	date, hasTime, err := cell.Date(text)
	if err != nil {
		return 0, err
	}
	if start.IsZero() {
		return 0, errors.New("which is a date: say when the plan starts, as in -start 2027-03-01")
	}
	if !hasTime && f != releaseField {
		date = date.Add(cell.Day)
	}
	return date.Sub(start), nil
}

// amounts returns the row's demands or capacities, without those of 0.
func (r *record) amounts() []amount {
	var amounts []amount
	for _, c := range r.table.all(resourceField) {
		if cell.IsUnknown(r.row.Cell(c.index)) {
			r.check(c, errors.New("want an amount, or 0 or an empty cell for none"))
		}
		parsed, _ := parse(r, c, func(text string) (cell.Amount, error) { return r.table.notation.Amount(text, c.unit) })
		if parsed.Value > 0 {
			amounts = append(amounts, amount{Amount: parsed, resource: c.key, file: r.table.file, line: r.row.Line})
		}
	}
	return amounts
}

// labels returns the labels of the columns that hold one each, and of a cell such as "zone=a, ssd". A label without
// a value has "".
func (r *record) labels() map[string]string {
	var labels map[string]string
	add := func(c *column, key, value string) {
		if old, repeated := labels[key]; repeated && old != value {
			r.check(c, fmt.Errorf("want one value for %q", key))
		}
		if labels == nil {
			labels = map[string]string{}
		}
		labels[key] = value
	}
	for _, c := range r.table.all(labelField) {
		if value := r.cell(c); value != "" {
			add(c, c.key, value)
		}
	}
	for _, label := range splitList(r.text(labelsField)) {
		key, value, _ := strings.Cut(label, "=")
		add(r.table.column(labelsField), strings.TrimSpace(key), strings.TrimSpace(value))
	}
	return labels
}

// checkNotJustText refuses a row that has nothing but its first cell, in a table of resources. It is likelier to be a
// footnote than something that needs or has none of them.
func (r *record) checkNotJustText() {
	if len(r.row.Cells) == 1 && r.table.columns[0].field != resourceField && r.table.has(resourceField) {
		r.check(&r.table.columns[0], errors.New("and the row has nothing else: remove it, or write its amounts as 0"))
	}
}

// splitList splits a cell at commas, semicolons and bars.
func splitList(text string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || r == '|' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// copyName names copy k of a row that stands for count things.
func copyName(name string, k, count int) string {
	if count == 1 || name == "" {
		return name
	}
	return fmt.Sprint(name, "-", k)
}

// A nameSet holds the line on which each name was first used.
type nameSet map[string]int

func (s nameSet) add(t *table, name string, line int) error {
	if first, used := s[name]; used && name != "" {
		return t.errorf(line, "%q is also on line %d, want each only once", name, first)
	}
	s[name] = line
	return nil
}
