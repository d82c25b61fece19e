// Package report writes the plans of the three planners: as a table for people, as CSV, or as JSON.
//
// The names of the JSON fields and of the CSV columns are a promise to scripts. The table's layout may change.
package report

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/metasched/metasched"
)

// A Report is a plan that is ready to be written.
type Report interface {
	WriteTable(io.Writer) error
	WriteCSV(io.Writer) error
	WriteJSON(io.Writer) error
}

// A column has a cell for each task, or for each node.
type column struct {
	heading string
	cell    func(index int) string
}

// maxRows is the most rows of a table, and the most lines of a list below it.
const maxRows = 200

// writeTable writes the first rows, in the order of some indices.
func writeTable(w *bufio.Writer, columns []column, order []int) {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(headings(columns), "\t"))
	for _, index := range order[:min(len(order), maxRows)] {
		fmt.Fprintln(table, strings.Join(cells(columns, index), "\t"))
	}
	_ = table.Flush() // a Buffer takes every write
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
	if len(order) > maxRows {
		fmt.Fprintf(w, "and %d more, which -csv and -json list\n", len(order)-maxRows)
	}
}

// writeCSV writes a row for each task, in the order of the input.
func writeCSV(w io.Writer, columns []column, tasks int) error {
	out := csv.NewWriter(w)
	if err := out.Write(headings(columns)); err != nil {
		return err
	}
	for i := range tasks {
		if err := out.Write(cells(columns, i)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func headings(columns []column) []string {
	row := make([]string, len(columns))
	for k, c := range columns {
		row[k] = c.heading
	}
	return row
}

func cells(columns []column, index int) []string {
	row := make([]string, len(columns))
	for k, c := range columns {
		row[k] = c.cell(index)
	}
	return row
}

// writeJSON writes one line. It also escapes the control characters that package json lets through.
func writeJSON[T any](w io.Writer, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for k := bytes.IndexFunc(text, unicode.IsControl); k >= 0; k = bytes.IndexFunc(text, unicode.IsControl) {
		r, size := utf8.DecodeRune(text[k:])
		fmt.Fprintf(out, `%s\u%04x`, text[:k], r)
		text = text[k+size:]
	}
	fmt.Fprintf(out, "%s\n", text)
	return out.Flush()
}

// A search holds the JSON fields that all planners share.
type search struct {
	Gap     float64 `json:"gap"` // the largest float64 stands for infinity, which JSON lacks
	Seconds float64 `json:"seconds"`
	Stop    string  `json:"stop,omitempty"`
}

func searchOf(gap float64, stats metasched.Stats) search {
	s := search{Gap: min(gap, math.MaxFloat64), Seconds: stats.Elapsed.Seconds()}
	if stats.Stop != 0 {
		s.Stop = stats.Stop.String()
	}
	return s
}

// String reads like "0.215 s, time limit".
func (s search) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%.3f s, %s", s.Seconds, s.Stop), ", ")
}

// An unplaced is a task that is left out.
type unplaced struct {
	Task   int    `json:"task"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func reasonsByTask(tasks []unplaced) map[int]string {
	reasons := map[int]string{}
	for _, u := range tasks {
		reasons[u.Task] = u.Reason
	}
	return reasons
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// orEmpty keeps null out of the JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
