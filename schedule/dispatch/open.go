package dispatch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/filelock"
	"github.com/metasched/metasched/schedule/dispatch/internal/logfile"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// Open returns a dispatcher that keeps itself in a file, and goes on from there after any crash. The file is made if
// there is none. It may also be one that [Dispatcher.Save] wrote; anything after that state is an error.
//
// Each call that changes a node, a tenant, a job or an attempt appends a record to the file, and returns once that is
// on the disk. So a job that Submit has accepted survives, and a task that Succeed has accepted does not run again.
// Only Pull does not wait for the disk. A record that a crash has torn loses only its own call, which had not
// returned. Other damage gives an error that matches metasched.ErrInvalid, and leaves the file as it is.
//
// A crash may come before you have acted on a call's answer. So the first [Dispatcher.Receipts] lists the attempts to
// stop again, and [Dispatcher.Status] tells how a job has ended.
//
// The file is rewritten as one state when it is opened, and whenever its records have outgrown that. Beside it lie
// path.lock, which keeps a second master out, and for a moment path.new. All that [Restore] says holds here too.
func Open(path string, settings Settings) (*Dispatcher, error) {
	if _, err := settings.config(); err != nil {
		return nil, err
	}
	file, err := logfile.Lock(path)
	if errors.Is(err, filelock.ErrLocked) {
		err = errors.New("another dispatcher has it open")
	}
	if err != nil {
		return nil, logError(path, err)
	}
	d, err := restoreFile(path, settings)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	d.reports.repeatStops()
	d.history.keeping = true
	d.log = &eventLog{path: path, file: file}
	if err := d.log.rewrite(d); err != nil {
		return nil, errors.Join(logError(path, err), file.Close())
	}
	return d, nil
}

// restoreFile returns a new dispatcher if the file is missing or empty.
func restoreFile(path string, settings Settings) (*Dispatcher, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && len(data) == 0 {
		return New(settings)
	} else if err != nil {
		return nil, err
	}
	r := bytes.NewReader(data)
	d, err := Restore(r, settings)
	if err == nil && r.Len() > 0 {
		return nil, metasched.Invalidf("dispatch: %d bytes follow the stored state, and would be lost", r.Len())
	}
	return d, err
}

// Close closes the file of a dispatcher from [Open], which then refuses every change. It does nothing to any other.
// Nothing is lost if it is never called.
func (d *Dispatcher) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	l := d.log
	if l == nil || l.closed {
		return nil
	}
	l.closed = true
	l.err = logError(l.path, os.ErrClosed)
	d.history.version++
	d.changed.notify(d.history.version)
	return logError(l.path, l.file.Close())
}

func logError(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w %s: %w", ErrLog, path, cause)
}

// An eventLog writes a dispatcher's history to its file. A nil one does nothing. Its methods need the dispatcher's
// lock, except sync.
type eventLog struct {
	path    string
	file    *logfile.File
	encoder *stored.Encoder
	closed  bool
	err     error // after which nothing more is written
}

// failure returns the error that has ended the log, or nil.
func (l *eventLog) failure() error {
	if l == nil {
		return nil
	}
	return cmp.Or(l.err, logError(l.path, l.file.SyncError()))
}

// write appends the events of one call as a record, and returns its number, or 0 if there are none.
func (l *eventLog) write(d *Dispatcher) (number int64, err error) {
	if len(d.history.events) == 0 {
		return 0, nil
	}
	c := &d.counts
	record := stored.Record{Events: d.history.events, Preempted: c.preempted, Promotions: c.promotions, Pauses: c.pauses}
	record.Clock, record.Epoch, record.Elapsed = storeClock(&d.clock)
	d.history.events = nil

	body, err := l.encoder.Encode(&record)
	if err == nil {
		number, err = l.file.Append(body)
	}
	if err == nil && l.file.Long() {
		err = l.rewrite(d)
	}
	l.err = logError(l.path, err)
	return number, l.err
}

func (l *eventLog) rewrite(d *Dispatcher) error {
	state := storeState(d)
	state.LogFollows = true
	l.encoder = new(stored.Encoder)
	return l.file.Rewrite(func(w io.Writer) error { return stored.Write(w, state) })
}

// sync returns once the record of a number is on the disk.
func (l *eventLog) sync(number int64) error {
	if number == 0 {
		return nil
	}
	return logError(l.path, l.file.Sync(number))
}
