package instance

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/metasched/metasched"
)

// A row is one line of a table. It keeps its first error.
type row struct {
	header, cells []string
	err           error
}

// text returns the cell in a column, or "" if there is none.
func (r *row) text(column string) string {
	if k := slices.Index(r.header, column); k >= 0 && k < len(r.cells) {
		return strings.TrimSpace(r.cells[k])
	}
	return ""
}

// whole returns the whole number in a column, or 0 if the cell is in error.
func (r *row) whole(column string, least, most int64) int64 {
	value, err := parseWhole(r.text(column), column, least, most)
	if r.err == nil {
		r.err = err
	}
	return value
}

// readTable hands each row below the header to take. It passes over empty rows.
func readTable(r io.Reader, columns []string, take func(*row)) error {
	text, err := read(r)
	if err != nil {
		return err
	}
	table := newTableReader(text)
	header, err := readHeader(table, columns)
	if err != nil {
		return err
	}

	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return metasched.Invalidf("instance: %w", err)
		}

		current := row{header: header, cells: cells}
		switch {
		case len(cells) > len(header) && !allBlank(cells[len(header):]):
			current.err = fmt.Errorf("it has %d cells, want at most the %d of the header", len(cells), len(header))
		case !allBlank(cells):
			take(&current)
		}
		if current.err != nil {
			line, _ := table.FieldPos(0)
			return metasched.Invalidf("instance: line %d: %w", line, current.err)
		}
	}
}

// newTableReader returns a reader that begins at the header, which is the first line that names cpuColumn, and that
// splits the lines as the header is split.
func newTableReader(text string) *csv.Reader {
	separator := ','
	skipped := 0
	for line := range strings.Lines(text) {
		if strings.Contains(strings.ToLower(line), cpuColumn) {
			if k := strings.IndexAny(line, ",;\t"); k >= 0 {
				separator = rune(line[k])
			}
			break
		}
		text = text[len(line):]
		skipped++
	}

	// Empty lines stand for the skipped ones, so that errors have the file's line numbers.
	table := csv.NewReader(strings.NewReader(strings.Repeat("\n", skipped) + text))
	table.Comma = separator
	table.FieldsPerRecord = -1 // any number
	table.TrimLeadingSpace = separator != '\t'
	return table
}

// readHeader returns the names of the table's columns in lower case, and checks that some columns are among them.
func readHeader(table *csv.Reader, columns []string) ([]string, error) {
	header, _ := table.Read() // without one, a column is missing
	for k := range header {
		header[k] = strings.ToLower(strings.TrimSpace(header[k]))
	}
	for _, column := range columns {
		if !slices.Contains(header, column) {
			return nil, metasched.Invalidf("instance: the table has no column %s, want a header with %s",
				column, strings.Join(columns, ", "))
		}
	}
	return header, nil
}

func allBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
