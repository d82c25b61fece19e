package main

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// writeCSV writes a row for each run. What is unknown is left empty.
func (s *settings) writeCSV(path string, results []result) error {
	rows := [][]string{{
		"instance", "solver", "budget_s", "seed", "workers", "makespan", "bound", "gap_percent",
		"best_known", "optimum", "elapsed_s", "moves", "peak_bytes", "own_bound",
	}}
	for _, r := range results {
		for k, e := range s.entries {
			for run, a := range r.answers[k] {
				rows = append(rows, []string{
					textCell(r.name), e.name, positiveCell(e.budget.Seconds()), strconv.Itoa(run + 1), strconv.Itoa(s.workers),
					numberCell(a.makespan), numberCell(r.reference), numberCell(r.gap(a.makespan)),
					positiveCell(r.bestKnown), numberCell(r.optimum),
					numberCell(a.elapsed.Seconds()), positiveCell(float64(a.moves)), positiveCell(float64(a.memory)), numberCell(a.bound),
				})
			}
		}
	}
	var file bytes.Buffer
	if err := csv.NewWriter(&file).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

// textCell keeps a spreadsheet from taking a name for a formula, a number or a date.
func textCell(name string) string {
	if first, _ := utf8.DecodeRuneInString(name); unicode.IsLetter(first) {
		return name
	}
	return "'" + name
}

func numberCell(value float64) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// positiveCell is numberCell for a figure whose 0 means unknown.
func positiveCell(value float64) string {
	if value == 0 {
		return ""
	}
	return numberCell(value)
}
