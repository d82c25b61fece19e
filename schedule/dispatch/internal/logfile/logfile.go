// Package logfile keeps a state and the records that follow it in one file, which a crash at any moment leaves whole
// but for its last record.
package logfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/metasched/metasched/internal/filelock"
)

// leastLog is how many bytes of records may follow a state of any size.
const leastLog = 4 << 20

// A File has one writer, which calls its methods one at a time. Only Sync may be called beside the others.
//
// After an error, the writer must write no more.
type File struct {
	path string
	lock *os.File // a file of its own, since the data's is replaced

	stateBytes, logBytes int64
	buffer               []byte
	appended             atomic.Int64 // records

	mu     sync.Mutex // held while the data is synced or replaced
	data   *os.File
	synced int64 // records

	syncErr atomic.Pointer[error]
}

// Lock takes the right to write a file, which need not exist. [File.Rewrite] must come before the first record.
func Lock(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // or the link itself would be replaced
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	lock, err := filelock.Open(path + ".lock")
	if err != nil {
		return nil, err
	}
	return &File{path: path, lock: lock}, nil
}

// Rewrite replaces the file with a new state, which has to include all that the records so far say.
func (f *File) Rewrite(writeState func(io.Writer) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.closeData(); err != nil { // Windows replaces no open file
		return err
	}
	temporary := f.path + ".new"
	if err := writeSynced(temporary, writeState); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	if err := os.Rename(temporary, f.path); err != nil {
		return err
	}
	if err := syncFolder(filepath.Dir(f.path)); err != nil {
		return err
	}

	data, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	f.data = data
	f.logBytes = 0
	f.stateBytes, err = data.Seek(0, io.SeekEnd)
	return err
}

func writeSynced(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

// syncFolder makes a rename survive a power cut. Windows has no such call.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Append writes a record, which then survives the process. It returns the record's number, for [File.Sync].
func (f *File) Append(body []byte) (number int64, err error) {
	f.buffer = appendRecord(f.buffer[:0], body)
	if _, err := f.data.Write(f.buffer); err != nil {
		return 0, err
	}
	f.logBytes += int64(len(f.buffer))
	return f.appended.Add(1), nil
}

// Long reports whether the records have outgrown the state, so that it is time to rewrite the file.
func (f *File) Long() bool { return f.logBytes > max(2*f.stateBytes, leastLog) }

// Sync makes the records up to a number survive a power cut. Calls that come together share one write to the disk.
func (f *File) Sync(number int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number <= f.synced {
		return nil
	}
	return f.syncData()
}

// syncData never tries again after an error, since the system may have dropped what it could not write.
func (f *File) syncData() error {
	appended := f.appended.Load()
	if err := f.SyncError(); err != nil {
		return err
	}
	if err := f.data.Sync(); err != nil {
		f.syncErr.Store(&err)
		return err
	}
	f.synced = appended
	return nil
}

// SyncError returns the error of a sync that has failed, or nil.
func (f *File) SyncError() error {
	if err := f.syncErr.Load(); err != nil {
		return *err
	}
	return nil
}

func (f *File) closeData() error {
	if f.data == nil {
		return nil
	}
	err := errors.Join(f.syncData(), f.data.Close())
	f.data = nil
	return err
}

// Close syncs the file and gives up the right to write it.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(f.closeData(), filelock.Close(f.lock))
}
