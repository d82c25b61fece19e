package etc

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

// A record is a row of a table, with its cells trimmed.
type record struct {
	line  int
	cells []string
}

// reach is the number of cells up to the last one that is filled in.
func (r record) reach() int {
	for i, cell := range slices.Backward(r.cells) {
		if cell != "" {
			return i + 1
		}
	}
	return 0
}

// filled is the number of cells that are not empty.
func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r record) hasValue() bool { return slices.ContainsFunc(r.cells, isValue) }

// records yields the rows of text that are not blank, and ends at an error.
func records(text string, separator rune) iter.Seq2[record, error] {
	if separator == ' ' {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	return func(yield func(record, error) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.LazyQuotes = true // a title or a name may hold a bare quote
		reader.TrimLeadingSpace = separator != '\t'
		for {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(record{}, errorf(ErrFormat, "%v", err))
				return
			}
			r := record{cells: cells}
			r.line, _ = reader.FieldPos(0)
			err = r.trim(separator)
			if err != nil {
				yield(r, err)
				return
			}
			if r.reach() > 0 && !yield(r, nil) {
				return
			}
		}
	}
}

// trim removes the space around cells. It refuses a cell that has swallowed
// the rows after it.
func (r *record) trim(separator rune) error {
	for i, cell := range r.cells {
		if strings.Contains(cell, "\n") && strings.ContainsRune(cell, separator) {
			return errorAt(ErrFormat, r.line, "the quote before %.40q is not closed on its line", cell)
		}
		r.cells[i] = strings.TrimSpace(cell)
	}
	if separator == ' ' {
		r.cells = r.cells[:r.reach()]
	}
	return nil
}
