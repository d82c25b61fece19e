package instance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/metasched/metasched"
)

const (
	separators = ",;\t|"

	// mostTitleLines is how far down the header may be.
	mostTitleLines = 1000
)

// A header is the line of a table that names its columns.
type header struct {
	names     []string
	columns   map[string]int // the index of each name
	separator rune
	line      int
}

// findHeader returns the first line that names all of some columns, however it is split, and the text below it.
func findHeader(text string, columns []string) (head *header, body string, err error) {
	missing := columns // the fewest that any line lacks
	for number := 1; number <= mostTitleLines && text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if len(line) > mostRowBytes {
			return nil, "", errorAt(number, fmt.Errorf("it has over %d bytes, want at most that", mostRowBytes))
		}

		for _, separator := range separators {
			head = parseHeader(line, number, separator)
			lacking := slices.DeleteFunc(slices.Clone(columns), head.has)
			if len(lacking) == 0 {
				return head, text, head.checkUnique(columns)
			}
			if len(lacking) < len(missing) {
				missing = lacking
			}
		}
	}
	return nil, "", metasched.Invalidf("instance: the table has no column %s, want a header with %s",
		missing[0], strings.Join(columns, ", "))
}

func parseHeader(line string, number int, separator rune) *header {
	cells, _ := newCSVReader(strings.NewReader(line), separator).Read() // a malformed line lacks columns
	h := &header{columns: map[string]int{}, separator: separator, line: number}
	for k, cell := range cells {
		name := columnName(cell)
		h.names = append(h.names, name)
		h.columns[name] = k
	}
	return h
}

// columnName returns a heading such as "CPU milli" as the published lists spell it.
func columnName(heading string) string {
	words := strings.Fields(strings.ReplaceAll(heading, "-", " "))
	return strings.ToLower(strings.Join(words, "_"))
}

func (h *header) has(column string) bool {
	_, found := h.columns[column]
	return found
}

// checkUnique fails if one of some columns, or an optional one, is there twice.
func (h *header) checkUnique(columns []string) error {
	for k, name := range h.names {
		isRead := slices.Contains(columns, name) || name == modelsColumn
		if isRead && h.columns[name] != k {
			return errorAt(h.line, fmt.Errorf("the header has the column %s twice, want it once", name))
		}
	}
	return nil
}

// equals reports whether a row has the same headings.
func (h *header) equals(cells []string) bool {
	return slices.EqualFunc(h.names, cells, func(name, cell string) bool { return name == columnName(cell) })
}
