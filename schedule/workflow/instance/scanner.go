package instance

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"
)

// A scanner reads the words of a text, and keeps its first error. After an error, every read returns the least value
// that its caller allows. A scanner never copies the text, so a copy of it is a cheap way to look ahead.
type scanner struct {
	rest  []byte // the lines to come
	words []byte // what is left of the current line, without spaces at its ends
	line  int
	err   error
}

func newScanner(text []byte) *scanner { return &scanner{rest: text} }

// nextLine goes to the next line that has words. It leaves no words at the end of the text, or after an error.
func (s *scanner) nextLine() {
	s.words = nil
	for len(s.words) == 0 && len(s.rest) > 0 && s.err == nil {
		line, rest := cutLine(s.rest)
		s.rest = rest
		s.line++

		content, _, _ := bytes.Cut(line, []byte("#"))
		s.words = bytes.TrimSpace(content)
	}
}

// cutLine splits a text at its first LF, CR or CRLF.
func cutLine(text []byte) (line, rest []byte) {
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text, nil
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return text[:end], text[end+2:]
	}
	return text[:end], text[end+1:]
}

// cutWord splits some words into the first and the others.
func cutWord(words []byte) (first, others []byte) {
	end := bytes.IndexFunc(words, unicode.IsSpace)
	if end < 0 {
		return words, nil
	}
	return words[:end], bytes.TrimSpace(words[end:])
}

// hasWords reports whether the current line has words left.
func (s *scanner) hasWords() bool { return len(s.words) > 0 }

// word returns the next word of the current line, without going past it.
func (s *scanner) word() []byte {
	word, _ := cutWord(s.words)
	return word
}

// skipWord goes past the next word of the current line.
func (s *scanner) skipWord() { _, s.words = cutWord(s.words) }

// wordCount returns how many words the current line has left.
func (s *scanner) wordCount() int {
	count := 0
	for range bytes.FieldsSeq(s.words) {
		count++
	}
	return count
}

// hasLabel reports whether the current line begins with a label, whatever its spaces and case.
func (s *scanner) hasLabel(label string) bool {
	words := s.words
	for _, want := range label {
		if want == ' ' {
			continue
		}
		got, size := utf8.DecodeRune(words)
		if unicode.ToLower(got) != unicode.ToLower(want) {
			return false
		}
		words = bytes.TrimSpace(words[size:])
	}
	return true
}

// atNumber reports whether the next word of the current line is a number.
func (s *scanner) atNumber() bool {
	word := s.word()
	if !bytes.ContainsAny(word, "0123456789") { // ParseFloat also accepts words such as "infinity"
		return false
	}
	_, err := strconv.ParseFloat(string(word), 64)
	return err == nil
}

// skipText goes to the next line that begins with a number, past titles and headings.
func (s *scanner) skipText() {
	s.nextLine()
	for s.hasWords() && !s.atNumber() {
		s.nextLine()
	}
}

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

	word, others := cutWord(s.words)
	value, err := strconv.ParseFloat(string(word), 64)
	valid := err == nil && least <= value && value <= most
	want := "a number"
	if whole {
		valid = valid && value == math.Trunc(value)
		want = "a whole number"
	}
	if !valid {
		s.fail("%s is %.40q, want %s from %.0f to %.0f", what, word, want, least, most)
		return least
	}

	s.words = others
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
		s.fail("%.40q follows %s, want the end of the line", s.word(), what)
	}
}

// endProblem fails if a further line begins with a number. Other lines, such as a closing row of plus signs, may follow.
func (s *scanner) endProblem(what string) {
	s.skipText()
	if s.hasWords() {
		s.fail("%.40q follows %s, want the end of the problem", s.word(), what)
	}
}

// seconds converts a number of seconds. It takes the fraction on its own, so that whole seconds stay exact.
func seconds(value float64) time.Duration {
	whole, fraction := math.Modf(value)
	return time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*float64(time.Second)))
}
