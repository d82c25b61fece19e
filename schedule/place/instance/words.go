package instance

import (
	"fmt"
	"strings"
)

// A wordScanner reads a text word by word, and passes over comments. It keeps its first error, and reads no further.
type wordScanner struct {
	text  string   // the lines that it has not reached
	words []string // what is left of the current line
	line  int      // the number of the current line
	err   error
}

// fill reads lines until it has a word, and reports whether there is one.
func (s *wordScanner) fill() bool {
	for len(s.words) == 0 && s.text != "" {
		line, rest, _ := strings.Cut(s.text, "\n")
		s.text = rest
		s.line++

		line, _, _ = strings.Cut(line, "#")
		s.words = strings.Fields(line)
	}
	return len(s.words) > 0
}

// whole reads a whole number, which the error calls what. It returns 0 after an error.
func (s *wordScanner) whole(what string, least, most int64) (value int64) {
	if s.err != nil {
		return 0
	}
	if found := s.fill(); !found {
		s.err = fmt.Errorf("the file ends, want %s", what)
		return 0
	}
	value, s.err = parseWhole(s.words[0], what, least, most)
	s.words = s.words[1:]
	return value
}

// expectEndOfLine fails if the line has another word. The error says what that comes after.
func (s *wordScanner) expectEndOfLine(after string) {
	if s.err == nil && len(s.words) > 0 {
		s.err = fmt.Errorf("%.40q follows %s, want the end of the line", s.words[0], after)
	}
}

// expectEndOfFile fails if the text has another word. The error says what that comes after.
func (s *wordScanner) expectEndOfFile(after string) {
	if s.err != nil {
		return
	}
	if found := s.fill(); found {
		s.err = fmt.Errorf("%.40q follows %s, want the end of the file", s.words[0], after)
	}
}
