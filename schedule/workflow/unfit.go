package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// whyUnfit explains a task that no node can run.
func (c checker) whyUnfit(i int) error {
	t := &c.problem.Tasks[i]
	if len(t.Modes) <= 1 {
		return errors.New(c.whyUnfitIn(i, 0))
	}

	var reasons []string
	for mode := range t.Modes {
		reasons = append(reasons, fmt.Sprintf("in mode %d %s", mode, c.whyUnfitIn(i, mode)))
	}
	return errors.New(strings.Join(reasons, "; "))
}

// whyUnfitIn explains a mode of task i that no node can run.
func (c checker) whyUnfitIn(i, mode int) string {
	if len(c.problem.Nodes) == 0 {
		if refusal := c.refusal(i, mode, 0); refusal != "" {
			return "it " + refusal + " in Problem.Shared"
		}
		return "it " + c.obstacle(i, mode, 0)
	}

	counts := map[string]int{}
	for j := range c.nodes {
		counts[c.obstacle(i, mode, j)]++
	}

	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		reasons = append(reasons, fmt.Sprintf("on %d of %d it %s", counts[reason], len(c.nodes), reason))
	}
	return "it fits no node: " + strings.Join(reasons, "; ")
}

// obstacle returns what keeps task i from running in a mode on node j, in words that follow "it".
func (c checker) obstacle(i, mode, j int) string {
	if refusal := c.refusal(i, mode, j); refusal != "" {
		return refusal
	}
	attempt, ok, _ := c.problem.attempt(i, mode, j, &c.timings[j]) // compile has reported any error
	if !ok {
		return noTime
	}

	shift := time.Duration(c.graph.calendars.of(i, mode, j).LongestShift())
	if shift == 0 {
		return fmt.Sprintf("finds %s unavailable at all times", c.unavailableOne(i, mode))
	}
	return fmt.Sprintf("takes %v, which is longer than every shift (at most %v), and is not Pausable",
		attempt.Time, shift)
}
