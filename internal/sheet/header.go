package sheet

import (
	"slices"
	"strings"

	"github.com/metasched/metasched/internal/cell"
)

// A Header is the row that names the columns.
type Header struct {
	Row
	Separator rune

	known int // how many of its cells are known headings
}

// HeadSize is how many bytes at the start of a text are searched for a header.
const HeadSize = 1 << 20

// maxTitleRows is how far down a header is looked for, in rows that are not empty.
const maxTitleRows = 100

// FindHeader returns the row near the top of text that has the most known headings, under the separator that gives
// the most. A separator other than 0 is the only one tried. text may be cut short.
func FindHeader(text string, separator rune, isKnown func(heading string) bool) (Header, bool) {
	text = withLineFeeds(text[:min(len(text), HeadSize)])
	separators := []rune{',', ';', '\t', '|', ' '}
	if separator != 0 {
		separators = []rune{separator}
	}

	var best Header
	for _, separator := range separators {
		if separator == ' ' && best.known > 1 {
			break
		}
		rows := topRows(text, separator)
		for k, row := range rows {
			candidate := Header{Row: row, Separator: separator, known: count(row.Cells, isKnown)}
			if candidate.isPlausible(rows[k+1:]) && candidate.beats(best) {
				best = candidate
			}
		}
	}
	return best, best.known > 0
}

// HasRow reports whether a row near the top of text begins with a certain heading, under any separator.
func HasRow(text string, isWanted func(heading string) bool) bool {
	text = withLineFeeds(text[:min(len(text), HeadSize)])
	for _, separator := range ",;\t| " {
		if slices.ContainsFunc(topRows(text, separator), func(r Row) bool { return isWanted(r.Cells[0]) }) {
			return true
		}
	}
	return false
}

// isPlausible tells a header from a title or a row of data that happens to hold a known word.
func (h Header) isPlausible(below []Row) bool {
	switch {
	case h.known == 0:
		return false
	case h.Separator == ' ': // which splits every title into words
		mostlyKnown := h.known > 1 && 3*h.known >= 2*len(h.Cells)
		return mostlyKnown && len(below) > 0 && len(below[0].Cells) > 1 && !hasSeparator(below[0])
	case h.known > 1:
		return true
	case slices.ContainsFunc(h.Cells, cell.IsNumber):
		return false
	case len(below) == 0:
		return true
	case len(h.Cells) == 1:
		return !slices.ContainsFunc(below[:min(len(below), 3)], hasSeveralValues)
	}
	return len(below[0].Cells) <= len(h.Cells)
}

// hasSeparator reports whether another separator would split the row's first cell.
func hasSeparator(r Row) bool {
	return strings.ContainsAny(r.Cells[0], ",;|") && !cell.IsNumber(r.Cells[0])
}

// hasSeveralValues reports whether a row could not be part of a single column, under any separator.
func hasSeveralValues(r Row) bool {
	return len(r.Cells) > 1 || hasSeparator(r) || count(strings.Fields(r.Cells[0]), cell.IsNumber) > 1
}

// beats reports whether h is likelier to be the header than one that was found before it.
func (h Header) beats(earlier Header) bool {
	if h.known != earlier.known {
		return h.known > earlier.known
	}
	earlierIsTitle := len(earlier.Cells) == 1 && earlier.Line < h.Line
	return earlierIsTitle
}

// topRows returns the first rows that are not empty. It passes over faults, since a title may have any.
func topRows(text string, separator rune) []Row {
	reader := newReader(text, separator)
	reader.LazyQuotes = true
	var rows []Row
	for len(rows) < maxTitleRows {
		row, err := nextRow(reader)
		if err != nil {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func count(cells []string, matches func(string) bool) int {
	n := 0
	for _, text := range cells {
		if matches(text) {
			n++
		}
	}
	return n
}
