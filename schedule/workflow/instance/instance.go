// Package instance reads the public formats of problems with dependencies.
//
//	.jsp   a job shop, as in the OR-Library
//	.fjs   a flexible job shop, as in Brandimarte's files
//	.sm    a project with renewable resources, from PSPLIB
//	.mm    a project with modes and budgets, from PSPLIB or MMLIB
//	.json  a recorded workflow, in WfFormat 1.5
//
// Tasks come in the file's order, and a unit of the file's time becomes a second. Text may be UTF-8, or UTF-16 with a
// byte order mark, with any line ends. Outside JSON, a # begins a comment. A file may have up to 256 MB, a million
// jobs and 100,000 machines.
//
// An error about what a file holds matches [metasched.ErrInvalid].
package instance

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/textfile"
	"github.com/metasched/metasched/schedule/workflow"
)

// maxBytes is the size of the largest file. Tests lower it.
var maxBytes int64 = 256 << 20

// These limits lie far above the published instances.
const (
	maxItems    = 1_000_000 // jobs or resources
	maxMachines = 100_000
	maxTimes    = 50_000_000 // steps of a flexible job shop, times its machines
	maxSeconds  = 1e9
	maxAmount   = 1e15 // of a resource
)

// readers holds the reader of each format, by suffix.
var readers = map[string]func(io.Reader) (workflow.Problem, error){
	".jsp":  ReadJobShop,
	".fjs":  ReadFlexibleJobShop,
	".sm":   ReadPSPLIB,
	".mm":   ReadPSPLIB,
	".json": ReadWfFormat,
}

// ReadFile reads a file in the format that its suffix names.
func ReadFile(path string) (workflow.Problem, error) {
	readFormat, ok := readers[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return workflow.Problem{}, metasched.Invalidf(
			"instance: the file is named %q, want a name that ends in .jsp, .fjs, .sm, .mm or .json", path)
	}

	file, err := os.Open(path)
	if err != nil {
		return workflow.Problem{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	return readFormat(file)
}

// read decodes a file's text, and hands it to a parser.
func read(r io.Reader, parse func(text []byte) (workflow.Problem, error)) (workflow.Problem, error) {
	text, err := textfile.Read(r, maxBytes)
	if err != nil {
		return workflow.Problem{}, err
	}
	p, err := parse(text)
	if err != nil {
		return workflow.Problem{}, metasched.Invalidf("instance: %w", err)
	}
	return p, nil
}
