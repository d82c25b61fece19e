package schedule

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/metasched/metasched/schedule/internal/items"
)

// A summary lists at most this many nodes, or tasks that are left out, and this many tasks of one node.
const (
	maxSummaryLines = 32
	maxSummaryNames = 8
)

// String summarises the plan: its figures, the tasks of each node in the order in
// which they start, and what is left out. Long lists are cut short. The text is for
// people, and its layout may change.
func (p Plan) String() string {
	var text strings.Builder
	text.WriteString(items.Headline(p.Makespan, p.Objective, p.Bound, p.Gap()))
	if p.Risk > 0 {
		fmt.Fprintf(&text, "\nall tasks succeed with probability %.3g; %.1f%% are expected to",
			p.Success, 100*p.SuccessShare)
	}
	p.writeNodes(&text)
	p.writeUnplaced(&text)
	return text.String()
}

func (p Plan) writeNodes(text *strings.Builder) {
	labels := make([]string, min(len(p.Loads), maxSummaryLines))
	width := 0
	for j := range labels {
		labels[j] = items.Label("node", p.NodeNames, j)
		width = max(width, utf8.RuneCountInString(labels[j]))
	}

	for j, label := range labels {
		fmt.Fprintf(text, "\n  %-*s %9v  %s", width, label, items.Brief(p.Loads[j]), p.taskList(j))
	}
	if more := len(p.Loads) - len(labels); more > 0 {
		fmt.Fprintf(text, "\n  and %d more nodes", more)
	}
}

// taskList names the first tasks of node j.
func (p Plan) taskList(j int) string {
	var names []string
	more := 0
	for placed := range p.OnNode(j) {
		if len(names) < maxSummaryNames {
			names = append(names, items.Label("task", p.TaskNames, placed.Task))
		} else {
			more++
		}
	}

	list := cmp.Or(strings.Join(names, ", "), "-")
	if more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

func (p Plan) writeUnplaced(text *strings.Builder) {
	listed := p.Unplaced[:min(len(p.Unplaced), maxSummaryLines)]
	for _, u := range listed {
		fmt.Fprintf(text, "\n  left out: %s (%v)", items.Label("task", p.TaskNames, u.Task), u.Reason)
	}
	if more := len(p.Unplaced) - len(listed); more > 0 {
		fmt.Fprintf(text, "\n  left out: %d more", more)
	}
}
