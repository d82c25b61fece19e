package slurm

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A row is one record of sinfo or squeue. Its methods keep the first fault in err.
type row struct {
	columns map[string]int
	cells   []string
	err     error
}

// table runs sinfo or squeue and visits each row. Columns are all names for --Format, or all
// letters for --format, such as "%x". Either way they have no width, so nothing is cut off.
//
// Slurm quotes nothing, and a cell may hold any text, line ends too. So each cell ends in a
// random word, which the author of that text cannot have known.
func (run runner) table(ctx context.Context, argv, columns []string, visit func(*row) error) error {
	end := "|" + rand.Text()[:8]
	format := "--Format=" + strings.Join(columns, ":"+end+",") + ":" + end
	if strings.HasPrefix(columns[0], "%") {
		format = "--format=" + strings.Join(columns, end) + end
	}
	out, err := run(ctx, slices.Concat(argv, []string{"--noheader", "--all", "--local", "--noconvert", format})...)
	if err != nil {
		return err
	}
	r := row{columns: map[string]int{}, cells: make([]string, len(columns))}
	for i, name := range columns {
		r.columns[name] = i
	}
	for out != "" {
		rest, ok := r.scan(out, end)
		if !ok {
			return fmt.Errorf("%s printed %.80q, want a row of %d columns", argv[0], out, len(columns))
		}
		if err := visit(&r); err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
		out = rest
	}
	return nil
}

// scan fills the row from the start of text, in which each cell is followed by end.
func (r *row) scan(text, end string) (rest string, ok bool) {
	r.err = nil
	for i := range r.cells {
		cell, after, found := strings.Cut(text, end)
		if !found {
			return "", false
		}
		r.cells[i] = cell
		text = after
	}
	strayLine := strings.Contains(r.cells[0], "\n")
	return strings.TrimPrefix(text, "\n"), !strayLine
}

func (r *row) text(column string) string { return emptyIfUnset(r.cells[r.columns[column]]) }

func (r *row) number(column string) float64 { return parseCell(r, column, parseNumber) }

// time is zero where Slurm has a word in place of Unix seconds.
func (r *row) time(column string) time.Time {
	seconds, err := strconv.ParseInt(r.text(column), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

type cellValue interface {
	int | float64 | map[string]float64 | cpuCounts | hostlist
}

func parseCell[T cellValue](r *row, column string, parse func(string) (T, error)) T {
	value, err := parse(r.text(column))
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%s: %w", column, err)
	}
	return value
}
