// Package items holds what the planners have in common in checking, matching and printing tasks and nodes.
package items

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// None is the index of nothing.
const None = -1

// Describe names a task or a node in an error.
func Describe(what string, index int, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", what, index)
	}
	return fmt.Sprintf("%s %d (%q)", what, index, name)
}

// Label returns a name that is safe to print to a terminal.
func Label(what string, names []string, index int) string {
	switch {
	case index >= len(names) || names[index] == "":
		return what + " " + strconv.Itoa(index)
	case strings.ContainsFunc(names[index], func(r rune) bool { return !unicode.IsGraphic(r) }):
		return strconv.Quote(names[index])
	}
	return names[index]
}

// Brief rounds d to about four digits.
func Brief(d time.Duration) time.Duration {
	step := time.Nanosecond
	for step < time.Second && d/step >= 10_000 {
		step *= 10
	}
	return d.Round(step)
}

// Match returns the index that each earlier name has now, or None. An item without a name is matched by its index.
func Match(earlier, now []string) []int {
	index := make(map[string]int, len(now))
	for k, name := range now {
		index[name] = k
	}

	matched := slices.Repeat([]int{None}, len(earlier))
	for was, name := range earlier {
		if name == "" {
			if was < len(now) && now[was] == "" {
				matched[was] = was
			}
		} else if k, found := index[name]; found {
			matched[was] = k
		}
	}
	return matched
}
