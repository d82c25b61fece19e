package lists

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/sheet"
	"github.com/metasched/metasched/schedule"
)

// A task is a row of a task list, or one copy of a row that has a count.
type task struct {
	name    string
	current string // the name of the node that it is on
	*taskRow
}

// A taskRow holds what the copies of a row share.
type taskRow struct {
	line     int
	cells    sheet.Row // for the dependencies, which can be read only once all names are known
	id       string
	kind     string
	pin      string
	priority int
	weight   float64
	demands  []amount

	duration               time.Duration
	times                  []time.Duration // on each node, in a table of times
	due, deadline, release *time.Duration

	group         string
	apart, spread string
	labels        map[string]string
}

func readTasks(t *table, start time.Time) ([]task, error) {
	// Counts are checked first, so that a list that is too long is refused before it is built.
	counts, err := readCounts(t, MaxTasks, "tasks")
	if err != nil {
		return nil, err
	}

	var tasks []task
	names := nameSet{}
	for k, row := range t.rows {
		r := &record{table: t, row: row}
		name, count := r.name(), counts[k]
		shared := readTaskRow(r, start)
		shared.group = cmp.Or(shared.group, name, fmt.Sprint("line ", row.Line))
		current := splitList(r.text(currentField))
		if len(current) > count {
			r.check(t.column(currentField), fmt.Errorf("want at most one node for each of its %d replicas", count))
		}
		if r.err != nil {
			return nil, r.err
		}

		for replica := range count {
			one := task{name: copyName(name, replica, count), taskRow: shared}
			if replica < len(current) {
				one.current = current[replica]
			}
			if err := names.add(t, one.name, row.Line); err != nil {
				return nil, err
			}
			tasks = append(tasks, one)
		}
	}
	return tasks, nil
}

// readCounts returns how many tasks or nodes each row stands for. There must be from 1 to most in all.
func readCounts(t *table, most int, what string) ([]int, error) {
	counts := make([]int, len(t.rows))
	total := 0
	for k, row := range t.rows {
		r := &record{table: t, row: row}
		counts[k] = r.whole(countField, 0, most, 1)
		if r.err != nil {
			return nil, r.err
		}
		total += counts[k]
		if total > most {
			return nil, t.errorf(row.Line, "the list has over %d %s, want at most that", most, what)
		}
	}
	if total == 0 {
		return nil, t.errorf(t.header.Line, "there are no %s below the header", what)
	}
	return counts, nil
}

func readTaskRow(r *record, start time.Time) *taskRow {
	t := r.table
	row := &taskRow{
		line:     r.row.Line,
		cells:    r.row,
		id:       r.text(idField),
		kind:     r.text(kindField),
		pin:      r.text(pinField),
		priority: readPriority(r),
		weight:   r.positive(weightField),
		demands:  r.amounts(),
		due:      r.moment(dueField, start),
		deadline: r.moment(deadlineField, start),
		release:  r.moment(releaseField, start),
		group:    r.text(groupField),
		apart:    r.text(apartField),
		spread:   r.text(spreadField),
		labels:   r.labels(),
	}
	if c := t.column(durationField); c != nil {
		var filled bool
		row.duration, filled = r.duration(c)
		if !filled {
			r.check(c, errors.New("want a duration, or 0 for a milestone"))
		}
	}
	for _, c := range t.all(timeOnNodeField) {
		row.times = append(row.times, readTimeOnNode(r, c))
	}
	r.checkNotJustText()
	return row
}

func readTimeOnNode(r *record, c *column) time.Duration {
	if text := r.cell(c); text == "" || strings.EqualFold(text, "inf") {
		return schedule.Never
	}
	d, _ := r.duration(c)
	return d
}

var priorityWords = map[string]int{"low": -1, "normal": 0, "medium": 0, "high": 1, "urgent": 2, "critical": 2}

func readPriority(r *record) int {
	if priority, ok := priorityWords[strings.ToLower(r.text(priorityField))]; ok {
		return priority
	}
	return r.whole(priorityField, math.MinInt32, math.MaxInt32, 0)
}

// checkNodeNames refuses a pin or a current node that is not among the nodes.
func (in *input) checkNodeNames() error {
	var names []string
	isNode := map[string]bool{"": true}
	for _, n := range in.nodes {
		names = append(names, n.name)
		isNode[n.name] = true
	}
	for _, t := range in.tasks {
		for _, name := range []string{t.pin, t.current} {
			switch {
			case isNode[name]:
			case len(names) == 0:
				return in.table.errorf(t.line, "it names the node %q, so list the nodes in a file for -nodes", name)
			default:
				return in.table.errorf(t.line, "there is no node %q, want one of those of -nodes: %s",
					name, brief(names, ", "))
			}
		}
	}
	return nil
}
