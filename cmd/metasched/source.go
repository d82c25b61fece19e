package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/cmd/metasched/internal/problemjson"
	"github.com/metasched/metasched/internal/sheet"
)

// A source is an input file as UTF-8, whose start can be looked at before a reader is chosen.
type source struct {
	io.Reader        // from the start
	path      string // "-" for standard input
	isRegular bool   // whether it is a file that can be opened again
	head      string // the first sheet.HeadSize bytes
	close     func()
}

func open(path string, stdin io.Reader) (*source, error) {
	src := &source{Reader: stdin, path: path, close: func() {}}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		info, err := file.Stat()
		src.isRegular = err == nil && info.Mode().IsRegular()
		src.Reader = file
		src.close = func() { _ = file.Close() } // it is only read
	}
	if err := src.readHead(); err != nil {
		src.close()
		return nil, err
	}
	return src, nil
}

func (s *source) readHead() error {
	text := bufio.NewReaderSize(transform.NewReader(s.Reader, unicode.BOMOverride(transform.Nop)), sheet.HeadSize)
	head, err := text.Peek(sheet.HeadSize)
	s.Reader = text
	s.head = string(head)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil && len(bytes.TrimSpace(head)) == 0:
		return fmt.Errorf("%s is empty", s.name())
	case bytes.IndexByte(head, 0) >= 0:
		return fmt.Errorf("%s is not text: save a spreadsheet as \"CSV UTF-8\", and unpack an archive", s.name())
	}
	return nil
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func (s *source) name() string   { return displayName(s.path) }
func (s *source) suffix() string { return strings.ToLower(filepath.Ext(s.path)) }

func (s *source) hasSheetSuffix() bool { return s.suffix() == ".csv" || s.suffix() == ".tsv" }

// named adds the file's name to an error, if there is one.
func (s *source) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.name(), err)
}

// jsonStart does not match a title such as "[draft]".
var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[\[\]{])`)

func (s *source) isJSON() bool { return s.suffix() == ".json" || jsonStart.MatchString(s.head) }

// all returns the whole text, and leaves the rest unread if there are more than limit bytes.
func (s *source) all(limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(s, limit+1))
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("%s has over %d MiB, want at most that", s.name(), limit>>20)
	}
	return text, err
}

func (s *source) list() (lists.File, error) {
	text, err := s.all(sheet.MaxBytes)
	return lists.File{Name: s.name(), Text: string(text)}, err
}

func readList(path string, stdin io.Reader) (*lists.File, error) {
	src, err := open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer src.close()
	file, err := src.list()
	return &file, err
}

// readProblem reads a planner's Problem as JSON.
func readProblem[Problem any](src *source) (p Problem, reading lists.Reading, err error) {
	text, err := src.all(problemjson.MaxBytes)
	if err != nil {
		return p, reading, err
	}
	return decodeProblem[Problem](src, text)
}

func decodeProblem[Problem any](src *source, text []byte) (Problem, lists.Reading, error) {
	p, warning, err := problemjson.Decode[Problem](text)
	reading := lists.Reading{Form: fmt.Sprintf("a %T in JSON", p)}
	if warning != "" {
		reading.Form += " (" + warning + ")"
	}
	return p, reading, src.named(err)
}

// readTaskList reads a list of tasks with one of the readers of package lists.
func readTaskList[Problem any](
	c *config, src *source, read func(lists.File, lists.Options) (Problem, lists.Reading, error),
) (p Problem, reading lists.Reading, err error) {
	if err := c.refuse("a list of tasks", "node-names", "task-names"); err != nil {
		return p, reading, err
	}
	file, err := src.list()
	if err != nil {
		return p, reading, err
	}
	return read(file, c.lists)
}
