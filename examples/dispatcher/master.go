package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

const heartbeat = 50 * time.Millisecond

// The defaults suit tasks of seconds to hours. These take milliseconds. With MaxPause, the time
// for which the master is down counts as no worker's silence.
var settings = dispatch.Settings{Expiry: 10 * time.Second, MaxPause: time.Second, HalfLife: 10 * time.Minute}

// A master adds to the dispatcher what it leaves to its user: the tasks' code, their
// results, a file to keep both in, and a way to wake the workers.
type master struct {
	dispatcher *dispatch.Dispatcher
	path       string

	mu      sync.Mutex
	results results
	news    chan struct{} // closed and replaced when a pull may have a new answer
}

// newMaster goes on from its file if there is one, and otherwise submits the jobs.
func newMaster(path string) (m *master, err error) {
	m = &master{path: path, results: results{}, news: make(chan struct{})}
	if err := m.restore(); !errors.Is(err, os.ErrNotExist) {
		return m, err
	}
	if m.dispatcher, err = dispatch.New(settings); err != nil {
		return nil, err
	}
	for _, job := range jobs() {
		if err := m.dispatcher.Submit(time.Now(), job); err != nil {
			return nil, err
		}
		m.results[job.Name] = map[int]result{}
	}
	return m, m.save()
}

// join takes a worker that runs nothing. A restored dispatcher knows it already, and has to hear what became
// of its attempts. A worker in a process of its own would outlive the master, and name those that it still has.
func (m *master) join(worker string) error {
	err := m.dispatcher.Join(time.Now(), dispatch.Node{Name: worker})
	if errors.Is(err, dispatch.ErrDuplicate) {
		_, _, err = m.dispatcher.Reconcile(time.Now(), worker, nil)
	}
	return err
}

// await returns the results of a job, once it has so many.
func (m *master) await(ctx context.Context, job string, tasks int) (map[int]result, error) {
	for {
		m.mu.Lock()
		done, news := maps.Clone(m.results[job]), m.news
		_, ended := m.dispatcher.Why(job)
		m.mu.Unlock()
		if len(done) == tasks {
			return done, nil
		} else if ended != nil {
			return nil, fmt.Errorf("job %q has ended without success", job)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-news:
		}
	}
}

// pull returns a worker's next attempt and its code. If there is none, the code is
// nil, and news is closed when it is worth asking again.
func (m *master) pull(worker string) (attempt dispatch.Attempt, code func() int, news <-chan struct{}, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	attempt, ok, err := m.dispatcher.Pull(time.Now(), worker)
	if !ok {
		return attempt, nil, m.news, err
	}
	return attempt, m.results.code(attempt), nil, nil
}

// report keeps a value only if the dispatcher accepts the attempt. A master with more to do would
// save from a timer, and redo the tasks that finished since.
func (m *master) report(attempt dispatch.Attempt, value int, failed bool) error {
	defer m.wake()
	m.mu.Lock()
	defer m.mu.Unlock()
	verdict := m.dispatcher.Succeed
	if failed {
		verdict = m.dispatcher.Fail
	}
	switch _, err := verdict(time.Now(), attempt.ID); {
	case errors.Is(err, dispatch.ErrStaleAttempt): // the worker had expired, and another has the task
		return nil
	case err != nil:
		return err
	case !failed:
		m.results[attempt.Job][attempt.Task] = result{value, attempt.Node}
	}
	return m.save()
}

func (m *master) wake() {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.news)
	m.news = make(chan struct{})
}

// watch is the master's timer. It takes back the work of silent workers.
func (m *master) watch(ctx context.Context) error {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return nil
		case now := <-ticks:
			if _, lost := m.dispatcher.Expire(now); len(lost) > 0 {
				m.wake()
			}
			if _, err := m.dispatcher.Plan(ctx, now); err != nil {
				return err
			}
		}
	}
}
