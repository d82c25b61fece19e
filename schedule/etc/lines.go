package etc

import (
	"iter"
	"strings"
)

// A lineNumber counts from 1. MaxBytes keeps it in range.
type lineNumber int32

// A cursor walks the lines of a text that are not blank. Copy it to look ahead.
type cursor struct {
	rest   string
	number lineNumber // of the current line
	raw    string     // the current line
	text   string     // raw, trimmed; empty once the lines have run out
}

// firstLine returns a cursor on the first line of text that is not blank.
func firstLine(text string) cursor {
	c := cursor{rest: text}
	c.advance()
	return c
}

func (c *cursor) done() bool { return c.text == "" }

// advance moves to the next line. Past the end, number stays on the last one.
func (c *cursor) advance() {
	for number := c.number + 1; c.rest != ""; number++ {
		c.raw, c.rest, _ = strings.Cut(c.rest, "\n")
		if c.text = strings.TrimSpace(c.raw); c.text != "" {
			c.number = number
			return
		}
	}
	c.raw, c.text = "", ""
}

// following returns a cursor on the line after the current one.
func (c *cursor) following() cursor {
	next := *c
	next.advance()
	return next
}

// lines yields the current line and those after it, without moving c.
func (c *cursor) lines() iter.Seq2[lineNumber, string] {
	return func(yield func(lineNumber, string) bool) {
		for at := *c; !at.done() && yield(at.number, at.text); {
			at.advance()
		}
	}
}

// fields splits the current line at white space. It stops after limit+1
// fields, enough to show that there are too many.
func (c *cursor) fields(limit int) []string {
	var fields []string
	for field := range strings.FieldsSeq(c.text) {
		if fields = append(fields, field); len(fields) > limit {
			break
		}
	}
	return fields
}
