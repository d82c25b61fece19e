// Package sheet splits the text that a spreadsheet has saved into a header and rows. It knows nothing of what the
// columns mean.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on a sheet.
const (
	MaxBytes     = 128 << 20
	MaxRows      = 1_000_000
	MaxColumns   = 1000
	MaxLineBytes = 1 << 20
)

// A Row is a record that is not empty.
type Row struct {
	// Line is where the row begins in the file, from 1.
	Line int

	// Cells has no empty cell at its end. In each, white space is trimmed, and a run of it is one space.
	Cells []string
}

// Cell returns the cell in a column, which is empty past the end of the row.
func (r Row) Cell(column int) string {
	if column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

func (r Row) isComment() bool { return len(r.Cells) == 1 && strings.HasPrefix(r.Cells[0], "# ") }

var dashes = regexp.MustCompile(`^(:?-{3,}:?)?$`)

// isRule reports whether the row is a line of dashes, as under the header of a table in Markdown.
func (r Row) isRule() bool { return count(r.Cells, dashes.MatchString) == len(r.Cells) }

// Read returns the rows below a header that [FindHeader] has found in text. It leaves out comments, and a line of
// dashes under the header.
func Read(text string, header Header) ([]Row, error) {
	if len(header.Cells) > MaxColumns {
		return nil, fmt.Errorf("line %d has %d columns, want at most %d", header.Line, len(header.Cells), MaxColumns)
	}
	text = withoutTitle(withLineFeeds(text), header.Line)
	if err := checkLineLengths(text); err != nil {
		return nil, err
	}
	reader := newReader(text, header.Separator)

	var rows []Row
	for {
		row, err := nextRow(reader)
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, explain(err)
		case slices.ContainsFunc(row.Cells, func(s string) bool { return !utf8.ValidString(s) }):
			return nil, fmt.Errorf("line %d is not UTF-8: save the file as \"CSV UTF-8\"", row.Line)
		case row.Line == header.Line, row.isComment(), len(rows) == 0 && row.isRule():
			continue
		case len(row.Cells) > len(header.Cells):
			return nil, fmt.Errorf("line %d has %d cells, but the header has %d: put a cell that holds %q in quotes",
				row.Line, len(row.Cells), len(header.Cells), header.Separator)
		case len(rows) == MaxRows:
			return nil, fmt.Errorf("it has over %d rows, want at most that", MaxRows)
		}
		rows = append(rows, row)
	}
}

// checkLineLengths refuses a line whose cells would take far more memory than its text.
func checkLineLengths(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if len(line) > MaxLineBytes {
			return fmt.Errorf("line %d has over %d bytes, want at most that", number, MaxLineBytes)
		}
	}
	return nil
}

// explain adds the fix to an error of package csv.
func explain(err error) error {
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf("line %d has a quote that is stray or not closed: "+
			"put the whole cell in quotes, and double each quote inside it", fault.StartLine)
	}
	return err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func withLineFeeds(text string) string { return lineEnds.Replace(text) }

// withoutTitle empties the lines above the header, so that the others keep their numbers.
func withoutTitle(text string, headerLine int) string {
	for range headerLine - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.Repeat("\n", headerLine-1) + text
}

func newReader(text string, separator rune) *csv.Reader {
	if separator != ' ' {
		// Package csv allows padding before a quoted cell, but not after it.
		padding := regexp.MustCompile(`" +(` + regexp.QuoteMeta(string(separator)) + `|\n|$)`)
		text = padding.ReplaceAllString(text, `"$1`)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1 // any number
	reader.TrimLeadingSpace = separator != '\t'
	reader.ReuseRecord = true
	return reader
}

// nextRow passes over empty rows.
func nextRow(reader *csv.Reader) (Row, error) {
	for {
		cells, err := reader.Read()
		if err != nil {
			return Row{}, err
		}
		width := 0
		for k, text := range cells {
			cells[k] = strings.Join(strings.Fields(text), " ")
			if cells[k] != "" {
				width = k + 1
			}
		}
		if width > 0 {
			line, _ := reader.FieldPos(0)
			return Row{Line: line, Cells: slices.Clone(cells[:width])}, nil
		}
	}
}
