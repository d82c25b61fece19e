// Package instance reads the public formats of problems with dependencies.
//
// [ReadFile] chooses the format by the file's suffix:
//
//   - A .jsp file holds a job shop, in the OR-Library's layout or in Taillard's.
//   - A .fsp file holds a flow shop, in Taillard's layout or in the OR-Library's.
//   - A .fjs file holds a flexible job shop, in Brandimarte's layout.
//   - A .txt file holds any of these shops, as Taillard's tai15_15.txt and the OR-Library's jobshop1.txt and
//     flowshop1.txt do. The OR-Library's wt40.txt, wt50.txt and wt100.txt hold problems of weighted tardiness. They
//     must keep their names, since only the name gives the number of tasks.
//   - A .sm or .mm file holds a project from PSPLIB or MMLIB, with one mode for each task or with several.
//   - A .rcp file holds a project in Patterson's layout, which RanGen also writes.
//   - A .json file holds a recorded workflow in WfFormat, of any version from 1.0 to 1.5.
//
// If a file holds several problems, add a name or a number to its path, as in "jobshop1.txt#ft10" or "tai20_5.txt#3".
//
// Tasks come in the file's order, and a unit of the file's time becomes a second. A flow shop is read as a job shop,
// so the jobs may take a different order on each machine. Text may be UTF-8, or UTF-16 with a byte order mark, with
// any line ends. Outside JSON, a # begins a comment.
//
// # Limits
//
// A file may have up to 256 MB and 100,000 problems. A problem may have a million tasks, where each mode counts as a
// task, and 100,000 machines or resources. A project may have 5 million dependencies, and its modes times its
// resources may be 5 million. In a flexible job shop every step has a time for every machine, so steps times machines
// may be 20 million. A JSON file may have 10 million values, which are counted by its commas.
//
// An error about what a file holds matches [metasched.ErrInvalid].
package instance

import (
	"bytes"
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

// These limits bound the memory that a problem takes, which its file's size alone does not: a step of 4 bytes becomes a
// task of some 250.
const (
	maxProblems     = 100_000   // in a file
	maxTasks        = 1_000_000 // or modes
	maxMachines     = 100_000
	maxResources    = 100_000
	maxDependencies = 5_000_000  // of a project
	maxDemands      = 5_000_000  // modes of a project, times its resources
	maxTimes        = 20_000_000 // steps of a flexible job shop, times its machines
	maxJSONValues   = 10_000_000
	maxSeconds      = 1e9
	maxAmount       = 1e15 // of a resource
)

// A parser returns one problem of a text. The choice is the problem's name or number, or "" for the only one.
type parser func(text []byte, choice string) (workflow.Problem, error)

// parsers holds the parser of each format, by suffix.
var parsers = map[string]parser{
	".jsp":  oneOfSeveral(parseJobShop),
	".fsp":  oneOfSeveral(parseFlowShop),
	".fjs":  oneOfSeveral(parseFlexibleJobShop),
	".txt":  oneOfSeveral(parseAnyShop),
	".sm":   onlyOne(parsePSPLIB),
	".mm":   onlyOne(parsePSPLIB),
	".rcp":  onlyOne(parsePatterson),
	".json": onlyOne(parseWfFormat),
}

// ReadFile reads a file in the format that its suffix names. The path may end in a # and a problem's name, or its
// number from 1; see [SplitPath]. If a file of several problems is given without one, the error lists them.
func ReadFile(path string) (workflow.Problem, error) {
	path, choice := SplitPath(path)
	file, err := os.Open(path)
	if err != nil {
		return workflow.Problem{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read

	parse, known := parserFor(filepath.Base(path))
	if !known {
		return workflow.Problem{}, metasched.Invalidf("instance: the file is named %q, "+
			"want a name that ends in .jsp, .fsp, .fjs, .txt, .sm, .mm, .rcp or .json", path)
	}
	return read(file, parse, choice)
}

// SplitPath splits a path such as "jobshop1.txt#ft10" at its last #, into the file and the choice of a problem. It
// returns the whole path and "" if a file has that very name, or if no file has the name before the #.
func SplitPath(path string) (file, choice string) {
	at := strings.LastIndexByte(path, '#')
	if at < 0 || isFile(path) || !isFile(path[:at]) {
		return path, ""
	}
	return path[:at], path[at+1:]
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// parserFor returns the parser for a file's name.
func parserFor(name string) (parse parser, known bool) {
	name = strings.ToLower(name)
	if tasks, ok := tardinessTasks(name); ok {
		return tardinessParser(tasks), true
	}
	parse, known = parsers[filepath.Ext(name)]
	return parse, known
}

// read decodes a file's text, and hands it to a parser.
func read(r io.Reader, parse parser, choice string) (workflow.Problem, error) {
	text, err := textfile.Read(r, maxBytes)
	if err != nil {
		return workflow.Problem{}, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return workflow.Problem{}, metasched.Invalidf("instance: the file is empty, want a problem")
	}
	p, err := parse(text, choice)
	if err != nil {
		return workflow.Problem{}, metasched.Invalidf("instance: %w", err)
	}
	return p, nil
}
