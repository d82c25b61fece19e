package instance

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// A wordScanner reads a text word by word, and passes over comments. It keeps its first error, and reads no further.
type wordScanner struct {
	text string // the lines that it has not reached
	rest string // what is left of the current line, from its next word on
	line int    // the number of the current line
	err  error
}

// fill reads lines until it has a word, and reports whether there is one.
func (s *wordScanner) fill() bool {
	for s.rest == "" && s.text != "" {
		line, text, _ := strings.Cut(s.text, "\n")
		s.text = text
		s.line++

		line, _, _ = strings.Cut(line, "#")
		s.rest = strings.TrimSpace(line)
	}
	return s.rest != ""
}

// take returns the next word of the current line, and moves past it.
func (s *wordScanner) take() string {
	end := strings.IndexFunc(s.rest, unicode.IsSpace)
	if end < 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	s.rest = strings.TrimSpace(s.rest[end:])
	return word
}

// fail records an error, which may be nil, unless the scanner has one.
func (s *wordScanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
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
	value, s.err = parseWhole(s.take(), what, least, most)
	return value
}

// expectEndOfLine fails if the line has another word. The error says what that comes after.
func (s *wordScanner) expectEndOfLine(after string) {
	if s.err == nil && s.rest != "" {
		s.err = fmt.Errorf("%.40q follows %s, want the end of the line", s.take(), after)
	}
}

// expectEndOfFile fails if the text has another word. The error says what that comes after.
func (s *wordScanner) expectEndOfFile(after string) {
	if s.err != nil {
		return
	}
	if found := s.fill(); found {
		s.err = fmt.Errorf("%.40q follows %s, want the end of the file", s.take(), after)
	}
}

// parseWhole parses a whole number, which may be written as 12.0 or 1.2E+04. The error calls it what.
func parseWhole(word, what string, least, most int64) (int64, error) {
	value, err := strconv.ParseFloat(word, 64)
	isWhole := err == nil && value == math.Trunc(value)
	if !isWhole || value < float64(least) || value > float64(most) {
		return 0, fmt.Errorf("%s is %.40q, want a whole number from %d to %d", what, word, least, most)
	}
	return int64(value), nil
}
