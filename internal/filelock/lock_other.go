//go:build (!unix && !windows) || aix || solaris

package filelock

import (
	"errors"
	"fmt"
	"os"
)

// Open fails, since this system has no lock that ends with the process.
func Open(string) (*os.File, error) {
	return nil, fmt.Errorf("locking a file on this system: %w", errors.ErrUnsupported)
}

// Close closes the file.
func Close(file *os.File) error { return file.Close() }
