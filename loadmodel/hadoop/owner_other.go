//go:build !unix

package hadoop

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to copy where files have no numeric owner.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
