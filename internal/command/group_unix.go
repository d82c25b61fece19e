//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the program a session of its own, so that all of it can be
// stopped. A wrapper script's child would otherwise outlive it, one more every
// period. With no terminal, nothing can prompt for a password either.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// A signal fails if the group is gone or is another user's, and neither can be helped.

func terminate(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }
func kill(leader *os.Process)      { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
