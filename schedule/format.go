package schedule

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/metasched/metasched/schedule/internal/timing"
)

// String summarises the plan: its figures, the tasks of each node in the order in
// which they start, and what is left out. Long lists are cut short. The text is for
// people, and its layout may change.
func (p Plan) String() string {
	const mostLines, mostNames = 32, 8
	var text strings.Builder
	if p.Objective == float64(p.Makespan)/timing.Second {
		bound, _ := timing.Round(p.Bound * timing.Second)
		fmt.Fprintf(&text, "makespan %v, lower bound %v", brief(p.Makespan), brief(bound))
	} else {
		fmt.Fprintf(&text, "makespan %v, objective %.6g, lower bound %.6g", brief(p.Makespan), p.Objective, p.Bound)
	}
	fmt.Fprintf(&text, ", gap %.2f%%", 100*p.Gap())
	if p.Risk > 0 {
		fmt.Fprintf(&text, "\nall tasks succeed with probability %.3g; %.1f%% are expected to", p.Success, 100*p.SuccessShare)
	}

	lines, width := min(len(p.Loads), mostLines), 0
	for j := range lines {
		width = max(width, utf8.RuneCountInString(label("node", p.NodeNames, j)))
	}
	for j := range lines {
		names, count := []string(nil), 0
		for placed := range p.OnNode(j) {
			if count++; count <= mostNames {
				names = append(names, label("task", p.TaskNames, placed.Task))
			}
		}
		fmt.Fprintf(&text, "\n  %-*s %9v  %s", width, label("node", p.NodeNames, j), brief(p.Loads[j]), cmp.Or(strings.Join(names, ", "), "-"))
		more(&text, " and %d more", count-mostNames)
	}
	more(&text, "\n  and %d more nodes", len(p.Loads)-mostLines)

	for _, u := range p.Unplaced[:min(len(p.Unplaced), mostLines)] {
		fmt.Fprintf(&text, "\n  left out: %s (%v)", label("task", p.TaskNames, u.Task), u.Reason)
	}
	more(&text, "\n  left out: %d more", len(p.Unplaced)-mostLines)
	return text.String()
}

func more(text *strings.Builder, format string, count int) {
	if count > 0 {
		fmt.Fprintf(text, format, count)
	}
}

// label returns a name that is safe to print to a terminal.
func label(what string, names []string, index int) string {
	switch {
	case index >= len(names) || names[index] == "":
		return what + " " + strconv.Itoa(index)
	case strings.ContainsFunc(names[index], func(r rune) bool { return !unicode.IsGraphic(r) }):
		return strconv.Quote(names[index])
	}
	return names[index]
}

// brief rounds d to about four digits.
func brief(d time.Duration) time.Duration {
	step := time.Nanosecond
	for step < time.Second && d/step >= 10_000 {
		step *= 10
	}
	return d.Round(step)
}
