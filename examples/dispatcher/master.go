package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

const heartbeat = 50 * time.Millisecond

// A master adds to the dispatcher what it leaves to its user: the tasks' code, their
// results, and a way to wake the workers.
type master struct {
	dispatcher *dispatch.Dispatcher

	mu     sync.Mutex
	stages map[string]*stage
	news   chan struct{} // closed and replaced when a pull may have a new answer
}

type stage struct {
	work    func(task int) int
	results []result
	ended   chan dispatch.State
}

type result struct {
	value  int
	worker string
}

func newMaster() (*master, error) {
	// The defaults suit tasks of seconds to hours. These take milliseconds.
	d, err := dispatch.New(dispatch.Settings{Expiry: 10 * time.Second, HalfLife: time.Minute})
	return &master{dispatcher: d, stages: map[string]*stage{}, news: make(chan struct{})}, err
}

func (m *master) join(worker string) error {
	return m.dispatcher.Join(time.Now(), dispatch.Node{Name: worker})
}

// runStage submits a job and waits for its results.
func (m *master) runStage(ctx context.Context, name, kind string, tasks int, work func(task int) int) ([]result, error) {
	s := &stage{work: work, results: make([]result, tasks), ended: make(chan dispatch.State, 1)}
	m.mu.Lock()
	m.stages[name] = s
	m.mu.Unlock()

	if err := m.dispatcher.Submit(time.Now(), dispatch.Job{Name: name, Kind: kind, Tasks: make([]dispatch.Task, tasks)}); err != nil {
		return nil, err
	}
	if _, err := m.dispatcher.Plan(ctx, time.Now()); err != nil {
		return nil, err
	}
	m.wake()

	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case state := <-s.ended:
		if state != dispatch.Succeeded {
			return nil, fmt.Errorf("job %q: %v", name, state)
		}
		return s.results, nil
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
	work := m.stages[attempt.Job].work
	return attempt, func() int { return work(attempt.Task) }, nil, nil
}

// report keeps a value only if the dispatcher accepts the attempt.
func (m *master) report(attempt dispatch.Attempt, value int, failed bool) error {
	defer m.wake()
	m.mu.Lock()
	defer m.mu.Unlock()
	verdict := m.dispatcher.Succeed
	if failed {
		verdict = m.dispatcher.Fail
	}
	receipt, err := verdict(time.Now(), attempt.ID)
	s := m.stages[attempt.Job]
	switch {
	case errors.Is(err, dispatch.ErrStaleAttempt): // the worker had expired, and another has the task
		return nil
	case err != nil || s == nil: // s is nil if the job has failed meanwhile
		return err
	case !failed:
		s.results[attempt.Task] = result{value, attempt.Node}
	}
	if receipt.Ended {
		delete(m.stages, attempt.Job)
		s.ended <- receipt.Job.State
	}
	return nil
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
