package main

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// keptAwakeReminder is how often a node's reason to stay awake is logged again. Some come and go with every job.
const keptAwakeReminder = time.Hour

// watched is a cluster that logs the nodes which its list leaves out, at first and as they drop out, and the nodes
// that it keeps awake.
type watched struct {
	cluster
	log *slog.Logger
	// pretended returns the states that a dry run has given to nodes. It is nil in a run that acts.
	pretended func() map[string]loadmodel.State

	listed  map[string]loadmodel.State // nil before the first list
	reasons map[string]string          // why nodes were left out, when that was last asked
	lost    map[string]bool            // nodes that dropped out while they were not active

	logged      map[nodeReason]bool // reasons to stay awake, since loggedSince
	loggedSince time.Time
}

type nodeReason struct{ node, reason string }

// An explainer is an actuator that says why it keeps nodes awake.
type explainer interface {
	KeptAwake(pretendedAsleep ...string) map[string]string
}

func (w *watched) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	nodes, err := w.cluster.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.logLeftOut(ctx, nodes); err != nil {
		return nil, err
	}
	if actuator, ok := w.BatchActuator.(explainer); ok {
		reasons := actuator.KeptAwake(w.pretendedAsleep()...)
		for i, n := range nodes {
			nodes[i].KeepAwake = n.KeepAwake || reasons[n.Name] != ""
		}
		w.logKeptAwake(reasons)
	}
	return nodes, nil
}

func (w *watched) logLeftOut(ctx context.Context, nodes []loadmodel.Node) error {
	first := w.listed == nil
	listed := make(map[string]loadmodel.State, len(nodes))
	for _, n := range nodes {
		listed[n.Name] = n.State
		delete(w.lost, n.Name)
	}
	gone := slices.DeleteFunc(slices.Collect(maps.Keys(w.listed)), func(name string) bool { return listed[name] != 0 })
	if w.leftAlone != nil && (first || len(gone) > 0) {
		reasons, err := w.leftAlone(ctx)
		if err != nil {
			return err
		}
		w.reasons = reasons
	}
	if first {
		gone = slices.Collect(maps.Keys(w.reasons))
		w.lost = map[string]bool{}
	}

	news := map[string]string{}
	for _, name := range gone {
		news[name] = cmp.Or(w.reasons[name], "it is no longer in service")
		if !first && w.listed[name] != loadmodel.Active {
			w.lost[name] = true
		}
	}
	w.logByReason("left alone", news)
	w.listed = listed
	return nil
}

func (w *watched) pretendedAsleep() []string {
	if w.pretended == nil {
		return nil
	}
	states := w.pretended()
	awake := func(name string) bool { return states[name] != loadmodel.Asleep }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(states)), awake)
}

func (w *watched) logKeptAwake(reasons map[string]string) {
	if time.Since(w.loggedSince) >= keptAwakeReminder {
		w.logged = map[nodeReason]bool{}
		w.loggedSince = time.Now()
	}
	news := map[string]string{}
	for name, reason := range reasons {
		gist, _, _ := strings.Cut(reason, ": ") // what a failed command printed differs every time
		key := nodeReason{name, gist}
		if !w.logged[key] {
			w.logged[key] = true
			news[name] = reason
		}
	}
	w.logByReason("kept awake", news)
}

// logByReason logs one line for all the nodes that share a reason.
func (w *watched) logByReason(message string, reasons map[string]string) {
	byReason := map[string][]string{}
	for name, reason := range reasons {
		byReason[reason] = append(byReason[reason], name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		names := byReason[reason]
		w.log.Info(message, "count", len(names), "nodes", some(names), "reason", reason)
	}
}

// warnOfSleepers names the nodes that were left alone before they could be woken.
func (w *watched) warnOfSleepers() {
	if len(w.lost) > 0 {
		names := slices.Collect(maps.Keys(w.lost))
		w.log.Warn("left alone, and may still be asleep", "count", len(names), "nodes", some(names))
	}
}
