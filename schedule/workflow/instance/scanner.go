package instance

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A scanner reads the words of a text, and keeps its first error. After an error, every read returns the least value
// that its caller allows.
type scanner struct {
	rest  string   // the lines to come
	words []string // what is left of the current line
	line  int
	err   error
}

func newScanner(text []byte) *scanner {
	return &scanner{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))}
}

// nextLine goes to the next line that has words. It leaves no words at the end of the text, or after an error.
func (s *scanner) nextLine() {
	s.words = nil
	for len(s.words) == 0 && s.rest != "" && s.err == nil {
		line, rest, _ := strings.Cut(s.rest, "\n")
		s.rest = rest
		s.line++

		content, _, _ := strings.Cut(line, "#")
		s.words = strings.Fields(content)
	}
}

// hasWords reports whether the current line has words left.
func (s *scanner) hasWords() bool { return len(s.words) > 0 }

// skipText goes to the next line that begins with a digit, past titles and headings.
func (s *scanner) skipText() {
	s.nextLine()
	for s.hasWords() && !isDigit(s.words[0][0]) {
		s.nextLine()
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// fail records an error at the current line, unless there is one already.
func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
	}
}

// number reads a number from least to most, going on to the next line if this one has ended. The phrase what describes
// the number in an error.
func (s *scanner) number(what string, least, most float64, whole bool) float64 {
	if !s.hasWords() {
		s.nextLine()
	}
	if !s.hasWords() {
		s.fail("the file ends, want %s", what)
	}
	if s.err != nil {
		return least
	}

	value, err := strconv.ParseFloat(s.words[0], 64)
	valid := err == nil && least <= value && value <= most
	want := "a number"
	if whole {
		valid = valid && value == math.Trunc(value)
		want = "a whole number"
	}
	if !valid {
		s.fail("%s is %.40q, want %s from %.0f to %.0f", what, s.words[0], want, least, most)
		return least
	}

	s.words = s.words[1:]
	return value
}

// whole reads a whole number from least to most.
func (s *scanner) whole(what string, least, most int) int {
	return int(s.number(what, float64(least), float64(most), true))
}

// amount reads an amount of a resource.
func (s *scanner) amount(what string) int64 { return int64(s.number(what, 0, maxAmount, true)) }

// time reads a number of seconds.
func (s *scanner) time() time.Duration { return seconds(s.number("a time", 0, maxSeconds, false)) }

// endLine fails if the current line has more words.
func (s *scanner) endLine(what string) {
	if s.hasWords() {
		s.fail("%.40q follows %s, want the end of the line", s.words[0], what)
	}
}

// seconds converts a number of seconds. It takes the fraction on its own, so that whole seconds stay exact.
func seconds(value float64) time.Duration {
	whole, fraction := math.Modf(value)
	return time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*float64(time.Second)))
}
