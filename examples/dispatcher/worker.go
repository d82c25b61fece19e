package main

import (
	"context"
	"errors"
	"time"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule/dispatch"
)

// A worker is a node with one slot.
type worker struct {
	name      string
	pace      time.Duration // it is throttled to one task in this time
	failEvery int           // it loses the result of every so many attempts; 0 means never
	attempts  int
}

// serve pulls and runs tasks until ctx ends.
func (w *worker) serve(ctx context.Context, m *master) error {
	for ctx.Err() == nil {
		err := w.step(ctx, m)
		if errors.Is(err, dispatch.ErrUnknownNode) { // it was silent for too long
			err = m.join(w.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// step runs one task, or waits until it is worth asking again. A worker whose tasks
// can outlast the expiry would send its heartbeats from a second goroutine.
func (w *worker) step(ctx context.Context, m *master) error {
	attempt, code, news, err := m.pull(w.name)
	if err != nil {
		return err
	}
	if code == nil {
		select {
		case <-ctx.Done():
		case <-news:
		case now := <-time.After(heartbeat):
			return m.dispatcher.Heartbeat(now, w.name, aco.Resources{})
		}
		return nil
	}

	throttle := time.After(w.pace)
	value := code()
	select {
	case <-ctx.Done():
		return nil
	case <-throttle:
	}
	w.attempts++
	return m.report(attempt, value, w.failEvery > 0 && w.attempts%w.failEvery == 0)
}
