package costly

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/metasched/metasched/internal/filelock"
)

// A write survives the process at once. Syncing, which makes it survive the machine, is too slow to follow each.
const syncEvery = time.Second

var (
	errLocked     = errors.New("another search is writing it")
	errNotRegular = errors.New("it is not a regular file")
)

// A journal is a locked file of a header and records.
type journal struct {
	file    *os.File
	first   int64 // the offset of the first record
	length  int64 // of a record
	records int64 // that it held when it was opened

	mu     sync.Mutex
	end    int64
	synced time.Time
	err    error // of a write. None may follow it, or a torn record would lie in the middle
}

// openJournal creates the file or checks all of it, and only then cuts off a torn end.
func openJournal(path string, header []byte, recordLength int) (*journal, error) {
	file, err := filelock.Open(path)
	if errors.Is(err, filelock.ErrLocked) {
		err = errLocked
	}
	if err != nil {
		return nil, journalError(path, err)
	}
	j := &journal{file: file, first: int64(len(header)), length: int64(recordLength), synced: time.Now()}
	if err := j.recover(header); err != nil {
		return nil, journalError(path, errors.Join(err, filelock.Close(file)))
	}
	return j, nil
}

func journalError(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w %s: %w", ErrJournal, path, cause)
}

func (j *journal) recover(header []byte) error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errNotRegular
	}
	got, err := io.ReadAll(io.NewSectionReader(j.file, 0, j.first+longestHeader))
	switch {
	case err != nil:
		return err
	case len(got) < len(header) && bytes.HasPrefix(header, got): // new, or torn
		j.end = j.first
		_, err := j.file.WriteAt(header, 0)
		return errors.Join(err, j.file.Sync()) // or a power cut could leave zeros, which are no journal
	case !bytes.HasPrefix(got, header):
		return mismatch(got, header)
	}
	j.records, err = j.countIntact(info.Size())
	if err != nil {
		return err
	}
	j.end = j.first + j.records*j.length
	if j.end < info.Size() {
		return j.file.Truncate(j.end)
	}
	return nil
}

// countIntact returns the number of records before a torn end. That is the last record, or a run of
// zeros, as a power cut leaves where the file had grown before its data was stored.
func (j *journal) countIntact(size int64) (int64, error) {
	var read, intact int64
	err := j.read(0, (size-j.first)/j.length, func(r record) error {
		read++
		switch {
		case intact == read-1 && r.intact():
			intact++
		case intact < read-1 && slices.Max(r) > 0:
			return fmt.Errorf("record %d, at byte %d, is damaged", intact+1, j.first+intact*j.length)
		}
		return nil
	})
	return intact, err
}

// read visits the records from one number up to another. Each is valid only during its visit.
func (j *journal) read(from, to int64, visit func(record) error) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(j.file, j.first+from*j.length, (to-from)*j.length), 1<<16)
	r := make(record, j.length)
	for range to - from {
		if _, err := io.ReadFull(reader, r); err != nil {
			return err
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}

// append writes whole records. Several goroutines may call it.
func (j *journal) append(records []byte) error {
	j.mu.Lock()
	if j.err == nil {
		_, j.err = j.file.WriteAt(records, j.end)
		j.end += int64(len(records))
	}
	err, due := j.err, time.Since(j.synced) >= syncEvery
	if due {
		j.synced = time.Now()
	}
	j.mu.Unlock()
	if err == nil && due {
		err = j.file.Sync() // without the lock, so that other results do not wait in memory
	}
	return journalError(j.file.Name(), err)
}

func (j *journal) close() error {
	return journalError(j.file.Name(), errors.Join(j.file.Sync(), filelock.Close(j.file)))
}
