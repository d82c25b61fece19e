package main

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// totalInterval is how often a dry run logs its total.
const totalInterval = time.Hour

// A dryRun stands between the controller and a cluster, and only pretends to act. Sleeps and wakes seem to happen at
// once, so that later decisions follow from earlier ones, and the saving can be added up.
type dryRun struct {
	list   func(context.Context) ([]loadmodel.Node, error)
	source loadmodel.Source
	log    *slog.Logger

	nodes     []loadmodel.Node           // as they really were at the last look
	pretended map[string]loadmodel.State // Active or Asleep, where that is not the real state

	lookedAt, loggedAt time.Time
	hours              float64 // of the run
	savedHours         float64 // less those of the nodes that really slept and would have been awake
}

// newDryRun returns the dry run as an actuator, and the source to use with it.
func newDryRun(actuator loadmodel.Actuator, source loadmodel.Source, log *slog.Logger) (*dryRun, loadmodel.Source) {
	now := time.Now()
	d := &dryRun{
		list:      actuator.Nodes,
		source:    source,
		log:       log,
		pretended: map[string]loadmodel.State{},
		lookedAt:  now,
		loggedAt:  now,
	}
	if queue, ok := source.(loadmodel.QueueSource); ok {
		return d, dryRunQueue{d, queue}
	}
	return d, d
}

// dryRunQueue is a dryRun's samples with the real queue.
type dryRunQueue struct {
	*dryRun
	queue loadmodel.QueueSource
}

func (q dryRunQueue) Waiting(ctx context.Context) ([]loadmodel.Job, error) {
	return q.queue.Waiting(ctx)
}

func (d *dryRun) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	d.addUp()
	if time.Since(d.loggedAt) >= totalInterval {
		d.logTotal()
	}
	nodes, err := d.list(ctx)
	if err != nil {
		d.nodes = nil // nothing is known, so nothing is counted
		return nil, err
	}
	d.nodes = nodes
	stillPretended := map[string]loadmodel.State{}
	shown := slices.Clone(nodes)
	for i, n := range nodes {
		// A node that would be asleep has to wake if it has been given work of its own.
		couldSleep := d.pretended[n.Name] == loadmodel.Asleep && n.State == loadmodel.Active && !n.KeepAwake
		couldWake := d.pretended[n.Name] == loadmodel.Active && n.State == loadmodel.Asleep
		if couldSleep || couldWake {
			stillPretended[n.Name] = d.pretended[n.Name]
			shown[i].State = d.pretended[n.Name]
		}
	}
	d.pretended = stillPretended
	return shown, nil
}

// addUp counts the time since the last look.
func (d *dryRun) addUp() {
	hours := time.Since(d.lookedAt).Hours()
	d.lookedAt = time.Now()
	d.hours += hours
	for _, n := range d.nodes {
		switch pretended := d.pretended[n.Name]; {
		case pretended == loadmodel.Asleep && n.State == loadmodel.Active:
			d.savedHours += hours
		case pretended == loadmodel.Active && n.State == loadmodel.Asleep:
			d.savedHours -= hours
		}
	}
}

func (d *dryRun) logTotal() {
	d.addUp()
	d.loggedAt = time.Now()
	round := func(hours float64) float64 { return math.Round(100*hours) / 100 }
	d.log.Info("would have saved", "node_hours", round(d.savedHours), "in_hours", round(d.hours))
}

func (d *dryRun) Apply(ctx context.Context, decision loadmodel.Decision) error {
	return d.ApplyAll(ctx, []loadmodel.Decision{decision})
}

func (d *dryRun) ApplyAll(_ context.Context, decisions []loadmodel.Decision) error {
	for _, decision := range decisions {
		switch decision.Action {
		case loadmodel.Sleep:
			d.pretended[decision.Node] = loadmodel.Asleep
		case loadmodel.Wake:
			d.pretended[decision.Node] = loadmodel.Active
		}
	}
	return nil
}

// Sample measures the nodes that really work. Those that would be awake but are not seem idle.
func (d *dryRun) Sample(ctx context.Context, _ []string) ([]loadmodel.Sample, error) {
	var working []string
	var idle []loadmodel.Sample
	for _, n := range d.nodes {
		if n.State == loadmodel.Active || n.State == loadmodel.Draining {
			working = append(working, n.Name)
		} else if d.pretended[n.Name] == loadmodel.Active {
			idle = append(idle, loadmodel.Sample{Node: n.Name})
		}
	}
	samples, err := d.source.Sample(ctx, working)
	for i := range idle {
		idle[i].Time = time.Now()
	}
	samples = slices.Concat(samples, idle)
	d.moveWork(samples, func(u *loadmodel.Usage) *float64 { return &u.CPU },
		func(r loadmodel.Resources) float64 { return r.CPU })
	d.moveWork(samples, func(u *loadmodel.Usage) *float64 { return &u.Memory },
		func(r loadmodel.Resources) float64 { return r.Memory })
	return samples, err
}

// moveWork spreads what the nodes that would be asleep use of a resource over the room on the others.
func (d *dryRun) moveWork(
	samples []loadmodel.Sample, use func(*loadmodel.Usage) *float64, amount func(loadmodel.Resources) float64,
) {
	capacity := map[string]float64{}
	for _, n := range d.nodes {
		capacity[n.Name] = cmp.Or(amount(n.Capacity), 1)
	}
	var work, room float64
	for i, s := range samples {
		if d.pretended[s.Node] == loadmodel.Asleep {
			work += capacity[s.Node] * *use(&samples[i].Usage)
		} else {
			room += capacity[s.Node] * (1 - *use(&samples[i].Usage))
		}
	}
	if work == 0 || room == 0 {
		return
	}
	for i := range samples {
		share := use(&samples[i].Usage)
		*share = min(1, *share+(1-*share)*work/room)
	}
}
