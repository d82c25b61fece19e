// Package command runs programs within limits of time and output. Once one is reported as failed, neither it nor its
// children run on, unless they have left its process group or belong to another user.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// patience is how long a program has to obey each signal.
const patience = time.Second

// Output runs a program, without a shell, and returns its standard output. It
// succeeds only if the program does and that output has been read to its end.
//
// It stops the program after timeout, or once it has printed more than limit
// bytes, which can take two seconds more. The error quotes what the program printed last.
func Output(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v: %w", timeout, context.DeadlineExceeded))
	defer cancel()
	stdout := &head{limit: limit, overflow: cancel}
	err := run(ctx, argv, stdout, true)
	switch {
	case stdout.overflowed:
		return "", fmt.Errorf("printed more than %d bytes", limit)
	case err != nil:
		return "", err
	}
	return stdout.text.String(), nil
}

// Run is Output for a program that is run for its effect, until ctx ends. It succeeds as soon as the program does.
func Run(ctx context.Context, argv []string) error {
	return run(ctx, argv, &head{limit: maxDetail, overflow: func() {}}, false)
}

func run(ctx context.Context, argv []string, stdout *head, wholeOutput bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	stderr := new(tail)
	p, err := start(argv, stdout, stderr)
	if err != nil {
		return err
	}
	switch {
	case !await(ctx, p.exited):
		err = context.Cause(ctx)
	case p.status != nil:
		err = p.status
	case wholeOutput && !await(ctx, p.stdout.ended):
		err = context.Cause(ctx)
	}
	if err != nil {
		p.stop()
	}
	p.stdout.close()
	p.stderr.close()

	switch {
	case err != nil:
		return explain(err, stdout.text.String()+string(stderr.text))
	case wholeOutput:
		return p.stdout.err
	}
	return nil
}

// process is a program that has started.
type process struct {
	handle         *os.Process
	stdout, stderr *pipe
	exited         chan struct{}
	status         error // set before exited is closed
}

// start makes its own pipes: those of [exec.Cmd] share one delay, after which
// they are closed whether or not they have been read.
func start(argv []string, stdout, stderr io.Writer) (*process, error) {
	outReader, outWriter, outErr := os.Pipe()
	errReader, errWriter, errErr := os.Pipe()
	defer func() { _, _ = outWriter.Close(), errWriter.Close() }() // the program has its own copies

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = outWriter, errWriter
	isolate(cmd)
	err := cmp.Or(outErr, errErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_, _ = outReader.Close(), errReader.Close() // the first error is the one to report
		return nil, err
	}
	p := &process{handle: cmd.Process, stdout: drain(outReader, stdout), stderr: drain(errReader, stderr), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		p.status = cmd.Wait()
	}()
	return p, nil
}

// stop asks before it kills, since sudo cannot pass SIGKILL on to its command.
// It gives up on a program that it has no right to signal.
func (p *process) stop() {
	terminate(p.handle)
	awaitBriefly(p.exited, p.stdout.ended, p.stderr.ended)
	kill(p.handle)
	awaitBriefly(p.exited, p.stdout.ended, p.stderr.ended)
}

// await reports whether all the events happened before ctx ended.
func await(ctx context.Context, events ...<-chan struct{}) bool {
	for _, event := range events {
		select {
		case <-event:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func awaitBriefly(events ...<-chan struct{}) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	await(ctx, events...)
}
