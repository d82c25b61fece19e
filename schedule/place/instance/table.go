package instance

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/internal/sheet"
)

// A table is a list whose columns are found by their headings.
type table struct {
	columns   []string // the headings, as the published lists spell them
	separator rune
}

// readTable hands each row below the header to take, apart from totals. The first of the required columns has the
// rows' names.
func readTable(r io.Reader, required []string, take func(*row)) error {
	text, err := read(r)
	if err != nil {
		return err
	}
	isRequired := func(heading string) bool { return slices.Contains(required, columnName(heading)) }
	header, _ := sheet.FindHeader(text, 0, isRequired) // without a header, every column is missing
	t, err := newTable(header, required)
	if err != nil {
		return err
	}
	rows, err := sheet.Read(text, header)
	if err != nil {
		return metasched.Invalidf("instance: %w", err)
	}

	totals := totalFinder{nameColumn: required[0]}
	for _, cells := range rows {
		if t.repeatsHeader(cells) {
			continue
		}
		current := &row{Row: cells, table: t}
		isTotal, err := totals.see(current)
		if err != nil {
			return err
		}
		if isTotal {
			continue
		}
		take(current)
		if current.err != nil {
			return errorAt(current.Line, current.err)
		}
	}
	return totals.finish()
}

// newTable fails if the header lacks a required column, or has a column that is read twice.
func newTable(header sheet.Header, required []string) (*table, error) {
	t := &table{separator: header.Separator}
	for _, heading := range header.Cells {
		name := columnName(heading)
		isRead := slices.Contains(required, name) || name == modelsColumn
		if isRead && slices.Contains(t.columns, name) {
			return nil, errorAt(header.Line, fmt.Errorf("the header has the column %s twice, want it once", name))
		}
		t.columns = append(t.columns, name)
	}
	for _, name := range required {
		if !slices.Contains(t.columns, name) {
			return nil, metasched.Invalidf("instance: the table has no column %s, want a header with %s",
				name, strings.Join(required, ", "))
		}
	}
	return t, nil
}

// columnName returns a heading such as "CPU milli" as the published lists spell it.
func columnName(heading string) string {
	words := strings.Fields(strings.ReplaceAll(heading, "-", " "))
	return strings.ToLower(strings.Join(words, "_"))
}

// repeatsHeader reports whether a row has the headings again, as when lists are joined.
func (t *table) repeatsHeader(r sheet.Row) bool {
	return slices.EqualFunc(t.columns, r.Cells, func(name, text string) bool { return name == columnName(text) })
}

// A row is one record of a table. It keeps its first error.
type row struct {
	sheet.Row
	table *table
	err   error
}

// text returns the cell in a column, or "" if there is none.
func (r *row) text(column string) string {
	k := slices.Index(r.table.columns, column)
	if k < 0 {
		return ""
	}
	return r.Cell(k)
}

// firstText returns the first cell that is not empty.
func (r *row) firstText() string {
	return r.Cells[slices.IndexFunc(r.Cells, func(text string) bool { return text != "" })]
}

// whole returns the whole number in a column, or 0 if the cell is in error.
func (r *row) whole(column string, least, most int64) int64 {
	value, err := r.parse(column, least, most)
	r.fail(err)
	return value
}

// parse is whole without a record of the error.
func (r *row) parse(column string, least, most int64) (int64, error) {
	text := r.text(column)
	var notation cell.Notation
	if r.table.separator == ',' && strings.Contains(text, ",") {
		notation.Decimal = '.' // where the comma is the decimal mark, it does not separate cells
	}
	value, err := notation.Whole(text, least, most)
	if err != nil {
		return 0, fmt.Errorf("%s is %.40q, %w", column, text, err)
	}
	return value, nil
}

// fail records an error, which may be nil, unless the row has one.
func (r *row) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func errorAt(line int, cause error) error {
	return metasched.Invalidf("instance: line %d: %w", line, cause)
}
