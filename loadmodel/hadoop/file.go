package hadoop

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// maxFileSize is room for some 200,000 hosts.
const maxFileSize = 16 << 20

func readExcludes(path string) (excludes, error) {
	ext := strings.ToLower(filepath.Ext(path))
	if ext == ".xml" || ext == ".json" {
		return excludes{}, invalid.Errorf("exclude file %s ends in %s, want a plain list of hosts", path, ext)
	}
	info, err := os.Stat(path)
	if err != nil {
		return excludes{}, fmt.Errorf("exclude file: %w", err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return excludes{}, invalid.Errorf("exclude file %s is not a regular file of at most 16 MiB", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return excludes{}, fmt.Errorf("exclude file: %w", err)
	}
	x, err := parseExcludes(string(text))
	if err != nil {
		return excludes{}, fmt.Errorf("exclude file %s: %w", path, err)
	}
	return x, nil
}

// editExcludes reads the file afresh, since the operator may have saved it while
// a slow command ran, and writes it only if edit changes it. It returns the result.
func editExcludes(path string, edit func(*excludes)) (excludes, error) {
	x, err := readExcludes(path)
	if err != nil {
		return excludes{}, err
	}
	before := x.String()
	edit(&x)
	after := x.String()
	if after == before {
		return x, nil
	}
	if err := replaceFile(path, after); err != nil {
		return excludes{}, fmt.Errorf("writing exclude file %s: %w", path, err)
	}
	return x, nil
}

// replaceFile swaps in the new text atomically: a master that read half a file
// would recommission the nodes in the other half. Links, permissions and the
// owner are kept.
func replaceFile(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	err = cmp.Or(fill(temporary, text, old), temporary.Close())
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name()) // the first error is the one to report
	}
	return err
}

func fill(file *os.File, text string, like fs.FileInfo) error {
	// Only root may give a file away. That is no loss if everyone can read it.
	worldReadable := like.Mode()&0o004 != 0
	if err := copyOwner(file, like); err != nil && !worldReadable {
		return err
	}
	_, err := file.WriteString(text)
	return cmp.Or(err, file.Chmod(like.Mode().Perm()), file.Sync())
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
