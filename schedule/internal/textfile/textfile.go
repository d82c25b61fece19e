// Package textfile reads the text of the planners' input files: public instances and matrices of times.
package textfile

import (
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/metasched/metasched"
)

// ErrTooLarge matches the error of [Read] for a text that is over the limit.
var ErrTooLarge = errors.New("textfile: the text is over the limit")

// Read returns up to limit bytes of UTF-8, decoded by the byte order mark if there is one. It leaves the
// rest of a longer text unread, and returns an error that matches [ErrTooLarge] and [metasched.ErrInvalid].
func Read(r io.Reader, limit int64) ([]byte, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, limit+1))
	if err == nil && int64(len(text)) > limit {
		// The verb %.0w wraps ErrTooLarge without printing it.
		return nil, metasched.Invalidf("instance: the file has over %d bytes, want at most that%.0w",
			limit, ErrTooLarge)
	}
	return text, err
}
