// Package invalid makes the errors with which loadmodel's adapters refuse bad input.
package invalid

import (
	"fmt"

	"github.com/metasched/metasched/loadmodel"
)

// Errorf returns an error with the given message that matches [loadmodel.ErrInvalid].
func Errorf(format string, args ...any) error {
	return fmt.Errorf("%s%.0w", fmt.Sprintf(format, args...), loadmodel.ErrInvalid)
}
