package reliability

import (
	"errors"
	"fmt"
	"math"
)

// ErrInvalid matches, with [errors.Is], every error that this package returns.
var ErrInvalid = errors.New("reliability: invalid input")

// invalidError matches ErrInvalid without repeating its text.
type invalidError string

func (e invalidError) Error() string { return "reliability: " + string(e) }
func (invalidError) Unwrap() error   { return ErrInvalid }

func invalidf(format string, args ...any) error {
	return invalidError(fmt.Sprintf(format, args...))
}

// isAmount reports whether v can be a rate, a time or a count. NaN cannot.
func isAmount(v float64) bool { return v >= 0 && v <= math.MaxFloat64 }

func isProbability(v float64) bool { return v >= 0 && v <= 1 }

func checkAmount(name string, v float64) error {
	if isAmount(v) {
		return nil
	}
	return invalidf("%s is %v, want a finite number, at least 0", name, v)
}

func checkProbability(name string, v float64) error {
	if isProbability(v) {
		return nil
	}
	return invalidf("%s is %v, want 0 to 1", name, v)
}

func checkCount(name string, v int) error {
	if v >= 0 {
		return nil
	}
	return invalidf("%s is %d, want at least 0", name, v)
}
