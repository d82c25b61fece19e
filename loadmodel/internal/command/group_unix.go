//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// stopChildrenToo gives the program a session of its own and stops all of it on
// a time-out. A wrapper script's child would otherwise outlive it, one more
// every period. With no terminal, nothing can prompt for a password either.
func stopChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
