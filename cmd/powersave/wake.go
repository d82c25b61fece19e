package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// wakeAll wakes the nodes that the actuator lists as asleep or draining.
// It waits until they and those already waking are active, or until ctx ends. A node that
// drops out of the list meanwhile, as when it fails to boot, has not woken.
func wakeAll(ctx context.Context, actuator loadmodel.BatchActuator, period time.Duration, l *decisionLog) error {
	var awaited map[string]bool // nil until the nodes have been listed
	for ctx.Err() == nil {
		nodes, err := actuator.Nodes(ctx)
		if err == nil {
			var decisions []loadmodel.Decision
			awaited, decisions = stillAsleep(awaited, nodes, l)
			if len(awaited) == 0 {
				return nil
			}
			err = actuator.ApplyAll(ctx, decisions)
		}
		if ctx.Err() == nil {
			l.observe(loadmodel.Decision{}, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(period):
		}
	}
	if awaited == nil {
		return errors.New("nodes may still be asleep: they could not be listed within -exit-timeout")
	}
	names := slices.Collect(maps.Keys(awaited))
	return fmt.Errorf("%d of the nodes did not wake within -exit-timeout: %v", len(names), some(names))
}

// stillAsleep brings awaited up to date, and returns it with the next decisions.
func stillAsleep(
	awaited map[string]bool, nodes []loadmodel.Node, l *decisionLog,
) (map[string]bool, []loadmodel.Decision) {
	first := awaited == nil
	if first {
		awaited = map[string]bool{}
	}
	var decisions []loadmodel.Decision
	for _, n := range nodes {
		switch {
		case n.State == loadmodel.Active:
			delete(awaited, n.Name)
		case n.State != loadmodel.Waking:
			if !awaited[n.Name] {
				l.log.Info("wake", "node", n.Name, "reason", "powersave is exiting")
			}
			awaited[n.Name] = true
			decisions = append(decisions, loadmodel.Decision{Action: loadmodel.Wake, Node: n.Name})
		case first: // later ones are woken by others
			awaited[n.Name] = true
		}
	}
	if decisions == nil {
		decisions = []loadmodel.Decision{{Action: loadmodel.Hold}} // which moves earlier wakes on
	}
	return awaited, decisions
}
