// Package instance reads the public formats of placement problems: vector packing (.vbp), and the lists of nodes and
// pods of Alibaba's GPU cluster openb.
//
// Text may be UTF-8, or UTF-16 with a byte order mark, with any line ends. A file may have up to 256 MB.
// An error about what a file holds matches [metasched.ErrInvalid].
package instance

import (
	"io"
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
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), err
}
