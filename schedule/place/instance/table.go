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

const mostRowBytes = 1 << 20

// mostRows is far above the published lists. Tests lower it.
var mostRows = 1_000_000

// A row is one line of a table. It keeps its first error.
type row struct {
	header *header
	cells  []string
	line   int
	err    error
}

// text returns the cell in a column, or "" if there is none.
func (r *row) text(column string) string {
	if k, found := r.header.columns[column]; found && k < len(r.cells) {
		return strings.TrimSpace(r.cells[k])
	}
	return ""
}

// firstText returns the first cell that is not blank, which the row must have.
func (r *row) firstText() string {
	return strings.TrimSpace(r.cells[slices.IndexFunc(r.cells, hasText)])
}

// whole returns the whole number in a column, or 0 if the cell is in error.
func (r *row) whole(column string, least, most int64) int64 {
	value, err := r.parse(column, least, most)
	r.fail(err)
	return value
}

// parse is whole without a record of the error.
func (r *row) parse(column string, least, most int64) (int64, error) {
	plain, err := plainNumber(r.text(column), column, r.header.separator)
	if err != nil {
		return 0, err
	}
	return parseWhole(plain, column, least, most)
}

// fail records an error, which may be nil, unless the row has one.
func (r *row) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// isFiller reports whether the row is empty, is a comment, or repeats the header, as when lists are joined.
func (r *row) isFiller() bool {
	isComment := strings.HasPrefix(r.cells[0], "#") && r.text(memoryColumn) == ""
	return allBlank(r.cells) || isComment || r.header.equals(r.cells)
}

// readTable hands each row below the header to take, apart from fillers and totals. The first of the columns has the
// rows' names.
func readTable(r io.Reader, columns []string, take func(*row)) error {
	text, err := read(r)
	if err != nil {
		return err
	}
	head, body, err := findHeader(text, columns)
	if err != nil {
		return err
	}

	rows := newRowReader(body, head)
	totals := totalFinder{nameColumn: columns[0]}
	for {
		current, err := rows.next()
		if errors.Is(err, io.EOF) {
			return totals.finish()
		}
		if err != nil {
			return err
		}
		if current.isFiller() {
			continue
		}

		isTotal, err := totals.see(current)
		if err != nil {
			return err
		}
		if isTotal {
			continue
		}

		current.checkWidth()
		take(current)
		if totals.records > mostRows {
			current.fail(fmt.Errorf("the list has over %d rows, want at most that", mostRows))
		}
		if current.err != nil {
			return errorAt(current.line, current.err)
		}
	}
}

// checkWidth fails if the row has something beyond the header's last column.
func (r *row) checkWidth() {
	if width := len(r.header.names); len(r.cells) > width && !allBlank(r.cells[width:]) {
		r.fail(fmt.Errorf("it has %d cells, want at most the %d of the header", len(r.cells), width))
	}
}

// A rowReader splits the text below a header into rows.
type rowReader struct {
	header *header
	source *io.LimitedReader // lets each row have about mostRowBytes
	table  *csv.Reader
	line   int // where the last row began
}

func newRowReader(body string, head *header) *rowReader {
	source := &io.LimitedReader{R: strings.NewReader(body)}
	table := newCSVReader(source, head.separator)
	table.ReuseRecord = true
	return &rowReader{header: head, source: source, table: table, line: head.line}
}

// next returns a row that is valid until the next call, or io.EOF.
func (r *rowReader) next() (*row, error) {
	r.source.N = mostRowBytes
	cells, err := r.table.Read()
	if r.source.N == 0 {
		return nil, errorAt(r.line, fmt.Errorf("the next row has over %d bytes, want at most that", mostRowBytes))
	}
	if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, errorAt(r.header.line+malformed.StartLine, malformed.Err)
	}
	if err != nil {
		return nil, err
	}

	line, _ := r.table.FieldPos(0)
	r.line = r.header.line + line
	return &row{header: r.header, cells: cells, line: r.line}, nil
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	table := csv.NewReader(r)
	table.Comma = separator
	table.FieldsPerRecord = -1 // any number
	table.TrimLeadingSpace = separator != '\t'
	return table
}

func errorAt(line int, cause error) error {
	return metasched.Invalidf("instance: line %d: %w", line, cause)
}

func hasText(cell string) bool { return strings.TrimSpace(cell) != "" }

func allBlank(cells []string) bool { return !slices.ContainsFunc(cells, hasText) }
