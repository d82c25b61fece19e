// Package command runs programs for loadmodel's adapters, on this host or
// through ssh, within limits of time and output.
package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	// pipeGrace is how long to wait for output after a program has ended. A
	// daemon that it started may hold the pipes open for ever.
	pipeGrace = 250 * time.Millisecond
	// maxDetail is how much of a failed program's output goes into the error.
	maxDetail = 400
)

// Output runs a program, without a shell, and returns its standard output. It
// stops the program after timeout, or once it has printed more than limit bytes.
func Output(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v: %w", timeout, context.DeadlineExceeded))
	defer cancel()
	stdout := &head{limit: limit, overflow: cancel}
	stderr := &head{limit: 1 << 16, overflow: func() {}}

	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, pipeGrace
	stopChildrenToo(cmd)
	err := cmd.Run()
	switch {
	case stdout.overflowed:
		return "", fmt.Errorf("printed more than %d bytes", limit)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.text.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	}
	detail := strings.TrimSpace(stdout.text.String() + stderr.text.String())
	if detail == "" {
		return "", err
	}
	return "", fmt.Errorf("%w: %q", err, detail[max(0, len(detail)-maxDetail):])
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
