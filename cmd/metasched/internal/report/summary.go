package report

import (
	"bufio"
	"fmt"
	"math"
	"time"
)

// writeFigures writes the line that says how good a plan in time is. objective and bound are in seconds.
func writeFigures(w *bufio.Writer, makespan time.Duration, objective, bound, gap float64) {
	var plain Times
	fmt.Fprintf(w, "makespan %s, ", plain.Span(makespan))
	if isMakespan := math.Abs(objective-makespan.Seconds()) <= 1e-12*objective; isMakespan {
		fmt.Fprintf(w, "lower bound %s, ", plain.Span(time.Duration(math.Round(bound*float64(time.Second)))))
	} else {
		fmt.Fprintf(w, "objective %.10g, lower bound %.10g, ", objective, bound)
	}
	fmt.Fprintf(w, "gap %.3f%%\n", 100*gap)
}

func writeUnplaced(w *bufio.Writer, tasks []unplaced) {
	writeLines(w, tasks, func(u unplaced) string { return fmt.Sprintf("left out %s: %s", u.Name, u.Reason) })
}

// writeLines writes a line for each of the first items of a list.
func writeLines[T any](w *bufio.Writer, list []T, line func(T) string) {
	for _, item := range list[:min(len(list), maxRows)] {
		fmt.Fprintln(w, Printable(line(item)))
	}
	if len(list) > maxRows {
		fmt.Fprintf(w, "and %d more, which -json lists\n", len(list)-maxRows)
	}
}
