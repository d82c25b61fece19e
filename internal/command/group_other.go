//go:build !unix

package command

import (
	"os"
	"os/exec"
)

// Without process groups and signals, only the program itself is stopped, and at once.

func isolate(*exec.Cmd)       {}
func terminate(p *os.Process) { kill(p) }
func kill(p *os.Process)      { _ = p.Kill() } // it may have ended already
