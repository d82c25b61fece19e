package etc

import (
	"errors"
	"fmt"
)

// Every error that does not come from the reader, the writer or the file
// system matches one of these with [errors.Is], or matches metasched.ErrInvalid
// if a [ReadOptions], [Spec] or [Matrix] has a bad field.
var (
	// ErrFormat means that a file is damaged, cut short or not a matrix of times.
	ErrFormat = errors.New("etc: malformed file")
	// ErrAmbiguous means that a file has two readings. The message names the
	// field of [ReadOptions] that chooses one.
	ErrAmbiguous = errors.New("etc: ambiguous file")
	// ErrTooLarge means that [MaxTimes] or [MaxBytes] is exceeded.
	ErrTooLarge = errors.New("etc: too large")
)

// A fault matches its sentinel without repeating the sentinel's text.
type fault struct {
	kind  error
	path  string // empty unless the fault is in a named file
	cause string
}

func (f *fault) Error() string {
	if f.path == "" {
		return "etc: " + f.cause
	}
	return "etc: " + f.path + ": " + f.cause
}

func (f *fault) Unwrap() error { return f.kind }

func errorf(kind error, format string, args ...any) error {
	return &fault{kind: kind, cause: fmt.Sprintf(format, args...)}
}

func errorAt(kind error, line lineNumber, format string, args ...any) error {
	return errorf(kind, "line %d: %s", line, fmt.Sprintf(format, args...))
}

// withDetail adds detail, in brackets, to the cause of a fault.
func withDetail(err error, detail string) error {
	if f, ok := errors.AsType[*fault](err); ok {
		f.cause += " (" + detail + ")"
	}
	return err
}
