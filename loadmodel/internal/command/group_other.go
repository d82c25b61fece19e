//go:build !unix

package command

import "os/exec"

// stopChildrenToo needs process groups. Without them only the program is stopped.
func stopChildrenToo(*exec.Cmd) {}
