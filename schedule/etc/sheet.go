package etc

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

// A sheet holds the trimmed cells of a table's rows that are not blank. They lie
// end to end in one string, so a cell costs 4 bytes beside its text and a row 20.
type sheet struct {
	text   string
	bounds []int32 // cell k is text[bounds[k]:bounds[k+1]]
	rows   []row
}

// A row is a run of a sheet's cells. A spare empty cell lies before it.
type row struct {
	line         lineNumber
	indent       int32 // the byte of the line at which it starts
	first, width int32
}

// withCorner returns r with an empty cell in front.
func (r row) withCorner() row {
	r.first, r.width = r.first-1, r.width+1
	return r
}

// splitCells splits text at separator, which for ' ' is any run of spaces and tabs.
func splitCells(text string, separator rune) (sheet, error) {
	if separator == ' ' {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	if err := checkLineLengths(text, separator); err != nil {
		return sheet{}, err
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true // a title or a name may hold a bare quote
	reader.TrimLeadingSpace = separator != '\t'
	reader.ReuseRecord = true

	var joined strings.Builder
	joined.Grow(len(text))
	s := sheet{bounds: []int32{0}, rows: make([]row, 0, min(1+strings.Count(text, "\n"), maxSide))}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			s.text = joined.String()
			return s, nil
		}
		if err != nil {
			return sheet{}, errorf(ErrFormat, "%v", err)
		}
		number, indent := reader.FieldPos(0)
		line := lineNumber(number)
		if cells, err = trimCells(line, cells, separator); err != nil {
			return sheet{}, err
		}
		if len(cells) == 0 {
			continue
		}
		if len(s.rows) == maxSide {
			return sheet{}, errorAt(ErrTooLarge, line, "the table has over %d rows, want at most %d times", maxSide, MaxTimes)
		}
		s.rows = append(s.rows, row{line, int32(indent), int32(len(s.bounds)), int32(len(cells))})
		s.bounds = append(slices.Grow(s.bounds, 1+len(cells)), int32(joined.Len()))
		for _, cell := range cells {
			joined.WriteString(cell)
			s.bounds = append(s.bounds, int32(joined.Len()))
		}
	}
}

// maxSide is the most rows in a table: MaxTimes, with room for titles and names.
const maxSide = MaxTimes + lookahead

// checkLineLengths refuses a line that is far too long before package csv spends
// 40 bytes on each of its cells. The count is rough, as names may hold separators.
func checkLineLengths(text string, separator rune) error {
	start := firstLine(text)
	for number, line := range start.lines() {
		cells := strings.Count(line, string(separator))
		if cells > 2*maxSide && separator == ' ' {
			cells = count(splitAtSpaces(line))
		}
		if cells > 2*maxSide {
			return errorAt(ErrTooLarge, number, "the row has about %d cells, want at most %d times", cells, MaxTimes)
		}
	}
	return nil
}

// trimCells removes the space around cells, and returns none for a blank row.
// It refuses a cell that has swallowed the rows after it.
func trimCells(line lineNumber, cells []string, separator rune) ([]string, error) {
	reach := 0
	for j, cell := range cells {
		if strings.Contains(cell, "\n") && strings.ContainsRune(cell, separator) {
			return nil, errorAt(ErrFormat, line, "the quote before %.40q is not closed on its line", cell)
		}
		if cells[j] = strings.TrimSpace(cell); cells[j] != "" {
			reach = j + 1
		}
	}
	if reach == 0 || separator == ' ' {
		return cells[:reach], nil
	}
	return cells, nil
}

// cell returns the cell of r in column j, which is empty past the row's end.
func (s *sheet) cell(r row, j int) string {
	if j >= int(r.width) {
		return ""
	}
	k := int(r.first) + j
	return s.text[s.bounds[k]:s.bounds[k+1]]
}

// cells yields the cells of r.
func (s *sheet) cells(r row) iter.Seq[string] {
	return func(yield func(string) bool) {
		for j := 0; j < int(r.width) && yield(s.cell(r, j)); {
			j++
		}
	}
}

// values yields the cells of r that are filled in and are no names.
func (s *sheet) values(r row) iter.Seq[string] {
	return func(yield func(string) bool) {
		for cell := range s.cells(r) {
			if isValue(cell) && !yield(cell) {
				return
			}
		}
	}
}

// column yields the cell in column j of every row.
func (s *sheet) column(j int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(s.rows) && yield(s.cell(s.rows[i], j)); {
			i++
		}
	}
}

// findRow returns the first row whose cell in column j matches, or -1.
func (s *sheet) findRow(j int, match func(string) bool) int {
	return slices.IndexFunc(s.rows, func(r row) bool { return match(s.cell(r, j)) })
}

// upTo returns the number of cells of r up to the last that matches.
func (s *sheet) upTo(r row, match func(string) bool) int {
	n := int(r.width)
	for n > 0 && !match(s.cell(r, n-1)) {
		n--
	}
	return n
}

// reach returns the number of cells of r up to the last that is filled in.
func (s *sheet) reach(r row) int { return s.upTo(r, isFilled) }

func (s *sheet) hasValue(r row) bool { return s.upTo(r, isValue) > 0 }

// isLone reports whether r has just one cell filled in.
func (s *sheet) isLone(r row) bool {
	r.width = int32(s.reach(r) - 1)
	return s.reach(r) == 0
}

func isFilled(cell string) bool { return cell != "" }

func isEmpty(cell string) bool { return cell == "" }

func count(cells iter.Seq[string]) (n int) {
	for range cells {
		n++
	}
	return n
}
