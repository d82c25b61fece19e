package instance

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A scanner reads the words of a text, and keeps its first error. After that it returns the least that it may.
type scanner struct {
	rest  string   // the lines to come
	words []string // what is left of the current line
	line  int
	err   error
}

func newScanner(text []byte) *scanner {
	return &scanner{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))}
}

// nextLine goes to the next line that has words, and reports whether there is one.
func (s *scanner) nextLine() bool {
	for s.words = nil; len(s.words) == 0 && s.rest != "" && s.err == nil; s.line++ {
		var line string
		line, s.rest, _ = strings.Cut(s.rest, "\n")
		line, _, _ = strings.Cut(line, "#")
		s.words = strings.Fields(line)
	}
	return len(s.words) > 0
}

// skipText goes to the next line that begins with a digit, past titles and headings.
func (s *scanner) skipText() {
	for s.nextLine() && (s.words[0][0] < '0' || s.words[0][0] > '9') {
		s.words = nil
	}
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: "+format, append([]any{s.line}, args...)...)
	}
}

// number reads on past the end of a line.
func (s *scanner) number(what string, least, most float64, whole bool) float64 {
	if s.err != nil || len(s.words) == 0 && !s.nextLine() {
		s.fail("the file ends, want %s", what)
		return least
	}
	value, err := strconv.ParseFloat(s.words[0], 64)
	if want := "a number"; err != nil || !(value >= least && value <= most) || whole && value != math.Trunc(value) {
		if whole {
			want = "a whole number"
		}
		s.fail("%s is %.40q, want %s from %.0f to %.0f", what, s.words[0], want, least, most)
		return least
	}
	s.words = s.words[1:]
	return value
}

func (s *scanner) whole(what string, least, most int) int {
	return int(s.number(what, float64(least), float64(most), true))
}

func (s *scanner) amount(what string) int64 { return int64(s.number(what, 0, 1e15, true)) }

func (s *scanner) time() time.Duration { return seconds(s.number("a time", 0, maxSeconds, false)) }

// endLine fails if the current line has more words.
func (s *scanner) endLine(what string) {
	if len(s.words) > 0 {
		s.fail("%.40q follows %s, want the end of the line", s.words[0], what)
	}
}

const maxSeconds = 1e9

func seconds(value float64) time.Duration {
	whole, fraction := math.Modf(value)
	return time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*1e9))
}
