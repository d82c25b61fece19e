package command

import (
	"io"
	"os"
	"strings"
)

// pipe is one of a program's output streams, which is being read.
type pipe struct {
	reader *os.File
	ended  chan struct{}
	err    error // set before ended is closed
}

func drain(reader *os.File, into io.Writer) *pipe {
	p := &pipe{reader: reader, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_, p.err = io.Copy(into, reader)
	}()
	return p
}

// close ends the reading. Nothing is written after it returns.
func (p *pipe) close() {
	_ = p.reader.Close() // closing a reader loses nothing
	<-p.ended
}

// head keeps the start of a stream.
type head struct {
	limit      int
	overflow   func()
	text       strings.Builder
	overflowed bool
}

func (h *head) Write(p []byte) (int, error) {
	room := h.limit - h.text.Len()
	h.text.Write(p[:min(room, len(p))])
	if len(p) > room {
		h.overflowed = true
		h.overflow()
	}
	return len(p), nil
}

// tail keeps the end of a stream, with room for a long stack trace.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 1 << 16
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-limit):]
	return len(p), nil
}
