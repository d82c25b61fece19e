package items

import (
	"errors"
	"fmt"

	"github.com/metasched/metasched"
)

// ErrConstraint is exported by each planner.
var ErrConstraint = errors.New("schedule: constraint broken")

// Broken returns the error for a plan in which a task breaks a constraint. It matches ErrConstraint,
// unless the cause is malformed input, which matches [metasched.ErrInvalid].
func Broken(planner, task string, cause error) error {
	if errors.Is(cause, metasched.ErrInvalid) {
		return fmt.Errorf("%s: %s: %w", planner, task, cause)
	}
	// The verb %.0w wraps ErrConstraint without printing it.
	return fmt.Errorf("%s: %s: %w%.0w", planner, task, cause, ErrConstraint)
}
