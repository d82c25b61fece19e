package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// A record is what is published about an instance, in seconds. 0 means unknown.
type record struct {
	lpBound, bestKnown float64
}

// Records are rounded to three decimals, so a makespan this close to one equals it.
const recordRounding = 0.0005

func (r record) reachedBy(makespan float64) bool {
	return r.bestKnown > 0 && makespan <= r.bestKnown+recordRounding
}

func (r record) beatenBy(makespan float64) bool {
	return makespan < r.bestKnown-recordRounding
}

// records maps the end of a path, with slashes, to its record.
type records map[string]record

// of returns the record of the longest end of path that has one.
func (rs records) of(path string) record {
	for rest, more := filepath.ToSlash(path), true; more; _, rest, more = strings.Cut(rest, "/") {
		if r, ok := rs[rest]; ok {
			return r
		}
	}
	return record{}
}

// readRecords reads the file at path, or nothing if path is empty.
func readRecords(path string) (records, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	rows, err := csv.NewReader(unicode.UTF8BOM.NewDecoder().Reader(file)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	for _, row := range rows {
		for k := range row {
			row[k] = strings.TrimSpace(row[k])
		}
	}
	header := rows[0]
	name, bound, best := slices.Index(header, "file"), slices.Index(header, "lp_bound"), slices.Index(header, "best_known")
	if min(name, bound, best) < 0 {
		return nil, fmt.Errorf("%s has the columns %q, want file, lp_bound and best_known", path, header)
	}

	rs := records{}
	for _, row := range rows[1:] {
		values := make([]float64, len(row))
		for _, k := range []int{bound, best} {
			if row[k] == "" {
				continue
			}
			if values[k], err = strconv.ParseFloat(row[k], 64); err != nil || !(values[k] > 0) || math.IsInf(values[k], 1) {
				return nil, fmt.Errorf("%s: %s of %q is %q, want a number above 0", path, header[k], row[name], row[k])
			}
		}
		if _, ok := rs[row[name]]; ok && row[name] != "" {
			return nil, fmt.Errorf("%s lists %q twice", path, row[name])
		}
		rs[row[name]] = record{lpBound: values[bound], bestKnown: values[best]}
	}
	return rs, nil
}
