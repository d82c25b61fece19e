package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/schedule"
)

// count reads like "1 task" or "3 tasks".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// A workload sums up a problem whose tasks take time, so that a user sees at once if it was misread.
type workload struct {
	tasks, nodes, slots int
	shortest, longest   time.Duration
}

// addTask takes a task's Duration and its Times.
func (w *workload) addTask(duration time.Duration, times []time.Duration) {
	if len(times) > 0 {
		duration = slices.Min(times)
	}
	if duration == schedule.Never || duration < 0 {
		duration = 0
	}
	if w.tasks == 0 || duration < w.shortest {
		w.shortest = duration
	}
	w.longest = max(w.longest, duration)
	w.tasks++
}

func (w *workload) addNode(slots int) {
	w.nodes++
	w.slots += min(max(slots, 1), math.MaxInt32)
}

// String reads like "8 tasks of 5m to 2h, on 3 nodes with 6 slots in all".
func (w workload) String() string {
	var plain report.Times
	text := count(w.tasks, "task") + " of " + plain.Span(w.shortest)
	if w.longest > w.shortest {
		text += " to " + plain.Span(w.longest)
	}
	switch {
	case w.nodes == 0:
		return text
	case w.slots == w.nodes:
		return fmt.Sprintf("%s, on %s", text, count(w.nodes, "node"))
	}
	return fmt.Sprintf("%s, on %s with %d slots in all", text, count(w.nodes, "node"), w.slots)
}

// maxPairs limits tasks times nodes. The planners of tasks that take time look at every pair before they search.
const maxPairs = 100_000_000

func (w workload) checkSize() error {
	if float64(w.tasks)*float64(w.nodes) > maxPairs {
		return fmt.Errorf("there are %d tasks and %d nodes, want their product to be at most %d; "+
			"equal nodes can be the -slots of one", w.tasks, w.nodes, maxPairs)
	}
	return nil
}

// leftOut returns the shortfall of a plan that leaves some of its tasks out.
func leftOut(unplaced, tasks int) string {
	if unplaced == 0 {
		return ""
	}
	return fmt.Sprintf("the plan leaves out %d of %s", unplaced, count(tasks, "task"))
}
