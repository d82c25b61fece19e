package workflow

import (
	"maps"
	"slices"
	"time"
)

// A task without Modes counts as having one mode, whose index is 0.

func (t *Task) modeCount() int { return max(len(t.Modes), 1) }

// times returns the task's Duration and Times in a mode.
func (t *Task) times(mode int) (time.Duration, []time.Duration) {
	if len(t.Modes) == 0 {
		return t.Duration, t.Times
	}
	return t.Modes[mode].Duration, t.Modes[mode].Times
}

// demand returns the task's whole demand in a mode. The caller must not change it.
func (t *Task) demand(mode int) map[string]int64 {
	switch {
	case len(t.Modes) == 0 || len(t.Modes[mode].Demand) == 0:
		return t.Demand
	case len(t.Demand) == 0:
		return t.Modes[mode].Demand
	}
	whole := maps.Clone(t.Demand)
	maps.Copy(whole, t.Modes[mode].Demand)
	return whole
}

// fixedMode returns the mode of a task that has no choice, and false for any other task.
func (t *Task) fixedMode() (int, bool) {
	if t.Begun != nil {
		return t.Begun.Mode, true
	}
	return 0, len(t.Modes) <= 1
}

// hasModes reports whether any task has Modes.
func (p *Problem) hasModes() bool {
	return slices.ContainsFunc(p.Tasks, func(t Task) bool { return len(t.Modes) > 0 })
}

// isBudget reports whether tasks use a resource up.
func (p *Problem) isBudget(resource string) bool {
	_, found := p.Budgets[resource]
	return found
}

// modeOf returns the mode of task i, given a plan's Modes.
func modeOf(modes []int, i int) int {
	if modes == nil {
		return 0
	}
	return modes[i]
}
