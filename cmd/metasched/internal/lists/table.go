package lists

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/internal/sheet"
)

// A table is a sheet whose columns have their meanings.
type table struct {
	file     string
	header   sheet.Header
	columns  []column
	rows     []sheet.Row
	notation cell.Notation
}

// newTable fails with errNoHeader if no row has a heading of the vocabulary.
func newTable(file File, headings vocabulary, options Options) (*table, error) {
	header, found := sheet.FindHeader(file.Text, options.Separator, headings.knows)
	if !found {
		return nil, errNoHeader
	}
	rows, err := sheet.Read(file.Text, header)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	t := &table{file: file.Name, header: header, columns: columnsOf(header, headings), rows: rows}
	t.notation = cell.Notation{Decimal: options.Decimal, Usual: '.'}
	if header.Separator == ';' {
		t.notation.Usual = ','
	}
	return t, t.checkRepeats()
}

var errNoHeader = errors.New("it has no header")

func columnsOf(header sheet.Header, headings vocabulary) []column {
	columns := make([]column, len(header.Cells))
	for k, heading := range header.Cells {
		columns[k] = headings.columnOf(heading)
		columns[k].index = k
	}
	return columns
}

// errorf returns an error about a line of the table's file.
func (t *table) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %w", t.file, line, fmt.Errorf(format, args...))
}

// checkRepeats refuses two columns of one meaning.
func (t *table) checkRepeats() error {
	for k, c := range t.columns {
		hasKey := c.field == resourceField || c.field == labelField
		for _, earlier := range t.columns[:k] {
			if c.field != unknownField && c.field == earlier.field && (!hasKey || c.key == earlier.key) {
				return t.errorf(t.header.Line, "the columns %q and %q mean the same: rename or remove one",
					earlier.heading, c.heading)
			}
		}
	}
	return nil
}

// column returns the column of a field, or nil.
func (t *table) column(f field) *column {
	for k := range t.columns {
		if t.columns[k].field == f {
			return &t.columns[k]
		}
	}
	return nil
}

func (t *table) has(f field) bool { return t.column(f) != nil }

// all returns the columns of a field.
func (t *table) all(f field) []*column {
	var columns []*column
	for k := range t.columns {
		if t.columns[k].field == f {
			columns = append(columns, &t.columns[k])
		}
	}
	return columns
}

func (t *table) isEmpty(c *column) bool {
	return !slices.ContainsFunc(t.rows, func(r sheet.Row) bool { return !cell.IsBlank(r.Cell(c.index)) })
}

// resources returns the names of the resources that have a column.
func (t *table) resources() []string {
	var names []string
	for _, c := range t.all(resourceField) {
		names = append(names, c.key)
	}
	return names
}

// adoptResources gives a meaning to the unknown columns that are named after one of some resources.
func (t *table) adoptResources(names []string) {
	for _, c := range t.all(unknownField) {
		if slices.Contains(names, c.key) && !slices.Contains(t.resources(), c.key) {
			c.field = resourceField
		}
	}
}

// ignore makes the columns of some fields unknown.
func (t *table) ignore(fields ...field) {
	for k, c := range t.columns {
		if slices.Contains(fields, c.field) {
			t.columns[k].field = unknownField
		}
	}
}

// chooseNames finds the column of names if no heading says "name". It is the column of ids, or else the first
// column, if that is unknown and holds no number.
func (t *table) chooseNames() {
	if t.has(nameField) {
		return
	}
	first := &t.columns[0]
	hasNumber := slices.ContainsFunc(t.rows, func(r sheet.Row) bool { return cell.IsNumber(r.Cell(0)) })
	switch {
	case t.has(idField):
		t.column(idField).field = nameField
	case first.field == groupField, first.field == unknownField && !hasNumber && !t.isEmpty(first):
		first.field = nameField
	}
}

// findDecimalMark takes the decimal mark from the table's quantities, if they agree on one.
func (t *table) findDecimalMark() {
	shown := map[rune]bool{}
	for _, c := range t.columns {
		if !c.field.isQuantity() {
			continue
		}
		for _, row := range t.rows {
			if text := row.Cell(c.index); strings.ContainsAny(text, ".,") {
				shown[cell.DecimalMark(text)] = true
			}
		}
	}
	switch {
	case shown['.'] && shown[',']:
		t.notation.Usual = 0
	case shown['.']:
		t.notation.Decimal = cmp.Or(t.notation.Decimal, '.')
	case shown[',']:
		t.notation.Decimal = cmp.Or(t.notation.Decimal, ',')
	}
}

// headings returns the headings of the columns that are used.
func (t *table) headings() []string {
	var headings []string
	for _, c := range t.columns {
		if c.field != unknownField && c.heading != "" {
			headings = append(headings, c.heading)
		}
	}
	return headings
}

// noteUnused names the columns that are not used.
func (t *table) noteUnused(reading *Reading) {
	var labels []string
	for _, c := range t.all(unknownField) {
		switch {
		case c.heading != "":
			labels = append(labels, strconv.Quote(c.heading))
		case !t.isEmpty(c):
			labels = append(labels, fmt.Sprintf("number %d, which has no heading", c.index+1))
		}
	}
	if len(labels) > 0 {
		reading.notef("%s: columns not used: %s", t.file, strings.Join(labels, ", "))
	}
}

// brief joins the first few items of a list.
func brief(items []string, separator string) string {
	const most = 12
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%s… (%d in all)", strings.Join(items[:most], separator), separator, len(items))
}
