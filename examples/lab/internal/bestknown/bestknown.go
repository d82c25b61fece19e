// Package bestknown reads a table of the best known results of public instances.
package bestknown

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
)

// A Record holds what is known of an instance. A figure that the table lacks is 0.
type Record struct{ Bound, Best, Heuristic float64 }

// A Table holds the records by the last two parts of each file's path, and by the last alone.
type Table map[string]Record

// Read reads a CSV file with the columns file and best_known, and perhaps lower_bound and best_heuristic.
func Read(path string) (Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	rows, err := csv.NewReader(unicode.UTF8BOM.NewDecoder().Reader(file)).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || !slices.Contains(rows[0], "file") || !slices.Contains(rows[0], "best_known") {
		return nil, fmt.Errorf("%s: want the columns file and best_known", path)
	}
	table := Table{}
	for _, row := range rows[1:] {
		figure := func(column string) (value float64) {
			if k := slices.Index(rows[0], column); k >= 0 {
				value, _ = strconv.ParseFloat(row[k], 64)
			}
			return value
		}
		name, record := row[slices.Index(rows[0], "file")], Record{figure("lower_bound"), figure("best_known"), figure("best_heuristic")}
		table[tail(name)], table[filepath.Base(name)] = record, record
	}
	return table, nil
}

// Of returns the record of a file.
func (t Table) Of(path string) Record {
	if record, ok := t[tail(path)]; ok {
		return record
	}
	return t[filepath.Base(path)]
}

func tail(path string) string {
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}
