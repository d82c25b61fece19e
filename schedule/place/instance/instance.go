// Package instance reads the public formats of placement problems: vector packing (.vbp), and the lists of nodes and
// pods of Alibaba's GPU cluster openb.
//
// Text may be UTF-8, or UTF-16 with a byte order mark, with any line ends. A file may have up to 256 MB.
// An error about what a file holds matches [metasched.ErrInvalid].
package instance

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule/internal/textfile"
)

// mostAmount is the most of a resource that package place accepts.
const mostAmount = 1 << 50

// mostBytes is far above the published files. Tests lower it.
var mostBytes int64 = 256 << 20

// read returns a file's text, with line feeds for line ends.
func read(r io.Reader) (string, error) {
	text, err := textfile.Read(r, mostBytes)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

// parseWhole parses a whole number, which a spreadsheet may have written as 12.0 or 1.2E+04. The error calls it what.
func parseWhole(word, what string, least, most int64) (int64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
	isWhole := err == nil && value == math.Trunc(value)
	if !isWhole || value < float64(least) || value > float64(most) {
		return 0, fmt.Errorf("%s is %.40q, want a whole number from %d to %d", what, word, least, most)
	}
	return int64(value), nil
}
