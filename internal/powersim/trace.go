package powersim

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTraceBytes is years of rows at five minutes each.
const maxTraceBytes = 64 << 20

// ReadTrace reads the shares for a [Series] from a CSV file with a header. It
// takes the first column whose name contains "cpu". The values are percentages
// if that name also contains "percent" or "%", and otherwise fractions.
func ReadTrace(r io.Reader) ([]float64, error) {
	limited := &io.LimitedReader{R: r, N: maxTraceBytes + 1}
	shares, err := readShares(csv.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop))))
	if limited.N == 0 {
		return nil, fmt.Errorf("the trace is larger than %d MiB", maxTraceBytes>>20)
	}
	return shares, err
}

func readShares(table *csv.Reader) ([]float64, error) {
	header, err := table.Read()
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the trace is empty")
	} else if err != nil {
		return nil, err
	}
	column := slices.IndexFunc(header, func(name string) bool { return strings.Contains(strings.ToLower(name), "cpu") })
	if column < 0 {
		return nil, errors.New(`no column of the first line has "cpu" in its name`)
	}
	name := header[column]
	whole, want := 1.0, `a fraction from 0 to 1, or "percent" in the column's name`
	if strings.Contains(strings.ToLower(name), "percent") || strings.Contains(name, "%") {
		whole, want = 100, "a percentage from 0 to 100"
	}
	var shares []float64
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(row[column]), 64)
		if inRange := value >= 0 && value <= whole; err != nil || !inRange {
			line, _ := table.FieldPos(column)
			return nil, fmt.Errorf("line %d: %q is %q, want %s", line, name, row[column], want)
		}
		shares = append(shares, value/whole)
	}
	if len(shares) == 0 {
		return nil, errors.New("the trace has a header but no rows")
	}
	return shares, nil
}
