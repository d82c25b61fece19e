package powersim

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/internal/sheet"
)

// maxTraceBytes is years of rows at five minutes each.
const maxTraceBytes = 64 << 20

// ReadTrace reads the shares for a [Series] from a CSV file with a header. It
// takes the first column whose name contains "cpu". The values are percentages
// if that name also contains "percent" or "%", and otherwise fractions.
func ReadTrace(r io.Reader) ([]float64, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxTraceBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) == 0:
		return nil, errors.New("the trace is empty")
	case len(text) > maxTraceBytes:
		return nil, fmt.Errorf("the trace is larger than %d MiB", maxTraceBytes>>20)
	}
	return readShares(string(text))
}

func namesCPU(heading string) bool { return strings.Contains(strings.ToLower(heading), "cpu") }

func readShares(text string) ([]float64, error) {
	header, found := sheet.FindHeader(text, 0, namesCPU)
	if !found {
		return nil, errors.New(`no column of a header has "cpu" in its name`)
	}
	rows, err := sheet.Read(text, header)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("the trace has a header but no rows")
	}

	column := slices.IndexFunc(header.Cells, namesCPU)
	name := header.Cells[column]
	whole, want := 1.0, `a fraction from 0 to 1, or "percent" in the column's name`
	if strings.Contains(strings.ToLower(name), "percent") || strings.Contains(name, "%") {
		whole, want = 100, "a percentage from 0 to 100"
	}

	shares := make([]float64, len(rows))
	for k, row := range rows {
		value, err := cell.Notation{Usual: '.'}.Number(row.Cell(column))
		if inRange := value >= 0 && value <= whole; err != nil || !inRange {
			return nil, fmt.Errorf("line %d: %q is %q, want %s", row.Line, name, row.Cell(column), want)
		}
		shares[k] = value / whole
	}
	return shares, nil
}
