package etc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/textfile"
)

// ReadOptions say what a file does not say itself. The zero value reads any
// file that has only one reading; an [ErrAmbiguous] names the field to set.
type ReadOptions struct {
	_ [0]func()

	// Nodes is the number of nodes. A bare list of times needs it, and any other
	// file must agree with it. Zero means whatever the file says.
	Nodes int
	// Separator says that the file is a table with this between its cells:
	// ',', ';', '\t', '|', or ' ' for runs of spaces and tabs. Zero means that
	// the form and the separator are detected.
	Separator rune
	// Decimal is the decimal mark, '.' or ','. The other one may separate
	// thousands. Zero means the one that the file's numbers show.
	Decimal rune
	// NodeNames says whether the file is a table whose first row names the
	// nodes. Nil means that it is detected.
	NodeNames *bool
	// TaskNames says whether the file is a table whose first column names the
	// tasks. Nil means that it is detected.
	TaskNames *bool
	// Transpose says that the file has a row per node and a column per task, or
	// is a bare list that goes node by node. The result is indexed [task][node]
	// all the same. Nodes then counts the rows, NodeNames is about the first
	// column and TaskNames about the first row. A file that starts with a line
	// "tasks nodes" has a fixed order, and is refused.
	Transpose bool
}

// wantNames reports whether the caller has promised names, and so a table.
func (o ReadOptions) wantNames() bool { return isTrue(o.NodeNames) || isTrue(o.TaskNames) }

func isTrue(option *bool) bool { return option != nil && *option }

func isFalse(option *bool) bool { return option != nil && !*option }

func (o ReadOptions) validate() error {
	switch {
	case o.Nodes < 0:
		return errorf(metasched.ErrInvalid, "Nodes is %d, want at least 0", o.Nodes)
	case o.Separator != 0 && !strings.ContainsRune(separators+" ", o.Separator):
		return errorf(metasched.ErrInvalid, `Separator is %q, want ',', ';', '\t', '|' or ' '`, o.Separator)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return errorf(metasched.ErrInvalid, "Decimal is %q, want '.' or ','", o.Decimal)
	}
	return nil
}

// checkNodes compares the node count that a line shows with the caller's.
func (o ReadOptions) checkNodes(line lineNumber, nodes int) error {
	if o.Nodes != 0 && o.Nodes != nodes {
		return errorAt(ErrFormat, line, "the file has %d nodes, but Nodes is %d", nodes, o.Nodes)
	}
	return nil
}

// Read reads a matrix of at least one task and one node, in any of the forms
// that the package's documentation lists. The text is UTF-8, or UTF-16 with a
// byte-order mark. An error about the content gives the line and the cause.
func Read(r io.Reader, options ReadOptions) (Matrix, error) {
	if err := options.validate(); err != nil {
		return Matrix{}, err
	}
	text, err := readText(r, MaxBytes)
	if err != nil {
		return Matrix{}, err
	}
	return parse(text, options)
}

// ReadFile is [Read] for the file at path. Its errors name the file.
func ReadFile(path string, options ReadOptions) (Matrix, error) {
	m, err := readFile(path, options)
	if f, ok := errors.AsType[*fault](err); ok && !errors.Is(err, metasched.ErrInvalid) {
		f.path = path
	}
	return m, err
}

func readFile(path string, options ReadOptions) (Matrix, error) {
	file, err := os.Open(path)
	if err != nil {
		return Matrix{}, fmt.Errorf("etc: %w", err)
	}
	defer file.Close() //nolint:errcheck // Closing a file that was only read loses nothing.
	if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
		return Matrix{}, errorf(ErrTooLarge, "the file has %d bytes, want at most %d", info.Size(), MaxBytes)
	}
	return Read(file, options)
}

// readText returns up to limit bytes of text, with "\n" as its only line end.
func readText(r io.Reader, limit int64) (string, error) {
	data, err := textfile.Read(r, limit)
	if errors.Is(err, textfile.ErrTooLarge) {
		return "", errorf(ErrTooLarge, "the file has more than %d bytes", limit)
	}
	if err != nil {
		return "", fmt.Errorf("etc: %w", err)
	}

	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if before, _, found := strings.Cut(text, "\x00"); found {
		return "", errorAt(ErrFormat, lineNumber(1+strings.Count(before, "\n")), "the file is not text: save it as CSV in UTF-8")
	}
	return text, nil
}
