package main

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/loadmodel"
)

// A script is an actuator whose nodes go through set states, and stay in the last. Nil is a failure.
type script struct {
	loadmodel.Actuator
	steps []map[string]loadmodel.State
	woken []string
}

func (s *script) Nodes(context.Context) (nodes []loadmodel.Node, err error) {
	step := s.steps[0]
	if len(s.steps) > 1 {
		s.steps = s.steps[1:]
	}
	if step == nil {
		return nil, errors.New("no answer")
	}
	for name, state := range step {
		nodes = append(nodes, loadmodel.Node{Name: name, State: state})
	}
	return nodes, nil
}

func (s *script) ApplyAll(_ context.Context, decisions []loadmodel.Decision) error {
	for _, d := range decisions {
		if d.Action == loadmodel.Wake {
			s.woken = append(s.woken, d.Node)
		}
	}
	return nil
}

func TestWakeAll(t *testing.T) {
	const active, draining, asleep, waking = loadmodel.Active, loadmodel.Draining, loadmodel.Asleep, loadmodel.Waking
	type steps = []map[string]loadmodel.State
	for name, test := range map[string]struct {
		steps steps
		woken []string
		err   string
	}{
		"nothing sleeps":           {steps{{"a": active}}, nil, ""},
		"failures are tried again": {steps{nil, {"a": draining}, nil, {"a": asleep}, {"a": waking}, {"a": active}}, []string{"a", "a"}, ""},
		"others wake a node":       {steps{{"a": asleep}, {"a": active, "b": waking}}, []string{"a"}, ""},
		"a node drops out":         {steps{{"a": asleep, "b": waking}, {"b": waking}}, []string{"a"}, "2 of the nodes did not wake within -exit-timeout: [a b]"},
		"no list":                  {steps{nil}, nil, "nodes may still be asleep: they could not be listed within -exit-timeout"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			s := &script{steps: test.steps}
			if err := wakeAll(ctx, s, time.Second, newDecisionLog(slog.New(slog.DiscardHandler))); test.err == "" {
				assert.NoError(t, err, name)
			} else {
				assert.EqualError(t, err, test.err, name)
			}
			assert.Equal(t, test.woken, s.woken, name)
		})
	}
}
