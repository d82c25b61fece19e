package chart

import (
	"errors"
	"fmt"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/workflow"
)

// A Timeline is a plan as bars in rows. Its times count from one moment of your choice.
type Timeline struct {
	_ [0]func()

	// Title stands above the chart. "" means none.
	Title string

	// Rows are drawn from top to bottom, also those without bars.
	Rows []Row

	// Bars may be in any order.
	Bars []Bar

	// LeftOut names the tasks that have no bar. They are listed below the chart.
	LeftOut []string

	// Now is marked with a line. 0 means none.
	Now time.Duration

	// Unit is for times that stand for plain numbers: it is the time that stands for 1. Ticks then fall on round
	// numbers, and not on whole minutes, hours or days. 0 means that times are real.
	Unit time.Duration

	// FormatTime writes each time that the chart shows, for instance as a time of day. Nil writes "1h30m", or a
	// number if Unit is set.
	FormatTime func(time.Duration) string `json:"-"`
}

// A Row is a node, a person, or anything else that works or takes breaks.
type Row struct {
	_ [0]func()

	// Name stands to the left of the row. "" means "row 0", "row 1" and so on.
	Name string

	// Breaks lists the periods in which the row is unavailable. Some are too fine to draw: one that recurs more than
	// 250 times within the chart, and the short ones among more than 1,000. The row is then marked as having frequent
	// breaks, and its tasks show no pauses for them.
	Breaks []workflow.Period
}

// A Bar is a stretch of time in a row. A task that takes no time is drawn as a milestone.
type Bar struct {
	_ [0]func()

	// Name labels the bar. "" means "task 0", "task 1" and so on, by its index.
	Name string

	// Note is more text for the bar's tooltip. "" means none.
	Note string

	// Activity says how the time is spent. The zero value is a task.
	Activity Activity

	// Row is an index into Timeline.Rows. Each Slot that has bars gets a lane of its own in the row, and further
	// lanes if its bars overlap. So if you do not number slots, leave it out.
	Row, Slot int

	// Start and Finish are at least 0.
	Start, Finish time.Duration

	// Due and Deadline are the soft and the hard time by which to finish. Nil means none. A bar that finishes
	// after either is late.
	Due, Deadline *time.Duration

	// Critical marks a task of the critical path, and Begun one that is running or has finished.
	Critical, Begun bool

	// PausedBy lists the rows during whose breaks the task pauses, as indices into Timeline.Rows.
	PausedBy []int

	// After lists the bars that this one waits for, as indices into Timeline.Bars. A trace shows them as arrows.
	After []int
}

// An Activity is what a bar stands for. Later releases may add activities.
type Activity int

// The activities.
const (
	Task  Activity = iota // work of the plan
	Setup                 // the change of a slot from one kind of task to another
	Busy                  // work from before the plan
)

// String returns the activity in a word.
func (a Activity) String() string {
	switch a {
	case Task:
		return "task"
	case Setup:
		return "set-up"
	case Busy:
		return "busy"
	}
	return fmt.Sprintf("Activity(%d)", int(a))
}

func (b *Bar) span() span { return span{start: b.Start, end: b.Finish} }

func (b *Bar) isInstant() bool { return b.Start == b.Finish }

// misses reports whether the bar finishes after a time, which may be nil.
func (b *Bar) misses(limit *time.Duration) bool { return limit != nil && b.Finish > *limit }

func (b *Bar) isLate() bool { return b.misses(b.Due) || b.misses(b.Deadline) }

func (t *Timeline) rowName(r int) string { return nameOr(t.Rows[r].Name, "row", r) }

func (t *Timeline) barName(i int) string {
	b := &t.Bars[i]
	if b.Name == "" && b.Activity != Task {
		return b.Activity.String()
	}
	return nameOr(b.Name, "task", i)
}

// validate returns an error that names the first field that is out of range.
func (t *Timeline) validate() error {
	if t.Now < 0 || t.Unit < 0 {
		return metasched.Invalidf("chart: Now is %v and Unit is %v, want at least 0 for both", t.Now, t.Unit)
	}
	for r, row := range t.Rows {
		if err := checkBreaks(row.Breaks); err != nil {
			return metasched.Invalidf("chart: %s: %w", items.Describe("row", r, row.Name), err)
		}
	}
	for i := range t.Bars {
		b := &t.Bars[i]
		if err := t.checkBar(b); err != nil {
			return metasched.Invalidf("chart: %s: %w", items.Describe("bar", i, b.Name), err)
		}
	}
	return nil
}

func (t *Timeline) checkBar(b *Bar) error {
	switch {
	case b.Activity < Task || b.Activity > Busy:
		return fmt.Errorf("its Activity is %d, want Task, Setup or Busy", b.Activity)
	case b.Slot < 0:
		return fmt.Errorf("its Slot is %d, want at least 0", b.Slot)
	case b.Start < 0 || b.Finish < b.Start:
		return fmt.Errorf("it is from %v to %v, want a Start from 0 to its Finish", b.Start, b.Finish)
	}
	return errors.Join(
		checkIndices("its Row", "rows", len(t.Rows), b.Row),
		checkIndices("its PausedBy", "rows", len(t.Rows), b.PausedBy...),
		checkIndices("its After", "bars", len(t.Bars), b.After...),
	)
}

// checkIndices checks that a field refers only to the first count of some things.
func checkIndices(field, things string, count int, indices ...int) error {
	for _, index := range indices {
		if index < 0 || index >= count {
			return fmt.Errorf("%s has %d, want an index into the %d %s", field, index, count, things)
		}
	}
	return nil
}
