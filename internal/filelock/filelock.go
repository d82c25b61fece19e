// Package filelock opens a file for one writer at a time.
package filelock

import "errors"

// ErrLocked is the error of [Open] for a file that is open under a lock, in this process or another.
var ErrLocked = errors.New("the file is locked")
