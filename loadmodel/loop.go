package loadmodel

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"
)

// Loop runs a [Controller] against a real cluster.
type Loop struct {
	_ [0]func()

	// Source and Actuator are required. They are called from one goroutine.
	Source   Source
	Actuator Actuator
	// Settings configure the controller. The zero value works well.
	Settings Settings

	// Period is the time from one step to the next. Periods that a slow step
	// overruns are skipped. 0 means 10 seconds.
	Period time.Duration
	// Timeout limits the context of each call of the Source or the Actuator.
	// 0 means 2 minutes.
	Timeout time.Duration
	// DryRun decides without ever calling Apply. Each decision is then what the
	// controller would do to the cluster as it stands. False acts.
	DryRun bool

	// Observe is called after every period with the decision and whatever went
	// wrong. Both may be set; the decision is zero if none could be made.
	// With a [BatchActuator] it is called for each of the period's decisions, and
	// the error comes with the first. Nil discards them.
	Observe func(d Decision, err error)
}

// Run steps at once and then every period, until ctx ends, and returns the
// context's error. It returns earlier only if the Loop's fields are invalid:
// failures of the Source or the Actuator go to Observe, and the loop goes on.
// An invalid sample is such a failure, and counts as missing.
//
// Run leaves the nodes as they are. A later Run takes over from there.
func (l Loop) Run(ctx context.Context) error {
	switch {
	case l.Source == nil:
		return invalid("Source is nil, want one")
	case l.Actuator == nil:
		return invalid("Actuator is nil, want one")
	}
	controller, err := NewController(l.Settings)
	if err := cmp.Or(err, checkDuration("Period", l.Period), checkDuration("Timeout", l.Timeout)); err != nil {
		return err
	}
	ticker := time.NewTicker(cmp.Or(l.Period, 10*time.Second))
	defer ticker.Stop()
	for ctx.Err() == nil {
		decisions, err := l.step(ctx, controller)
		if l.Observe != nil {
			for _, d := range decisions {
				l.Observe(d, err)
				err = nil
			}
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	return ctx.Err()
}

func (l Loop) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, cmp.Or(l.Timeout, 2*time.Minute))
}

// step returns at least one decision, which is zero if none could be made.
func (l Loop) step(ctx context.Context, controller *Controller) ([]Decision, error) {
	undecided := []Decision{{}}
	nodes, err := l.nodes(ctx)
	if err != nil {
		return undecided, err
	}
	samples, sampleErr := l.samples(ctx, nodes)
	// The samples' age is judged as of now, however long the queue takes.
	o := Observation{Time: time.Now(), Nodes: nodes, Samples: samples}
	var queueErr error
	if queue, ok := l.Source.(QueueSource); ok {
		o.QueueKnown = true
		o.Waiting, queueErr = l.waiting(ctx, queue)
	}
	if err := ctx.Err(); err != nil {
		return undecided, err
	}

	allowed := limits{orders: 1, noSleeps: queueErr != nil}
	if _, ok := l.Actuator.(BatchActuator); ok {
		allowed.orders = math.MaxInt
	}
	decisions, err := controller.decide(o, allowed)
	switch {
	case err != nil:
		decisions = undecided
	case l.DryRun:
		controller.withdraw()
	default:
		err = l.apply(ctx, decisions)
	}
	return decisions, errors.Join(sampleErr, queueErr, err)
}

func (l Loop) nodes(ctx context.Context) ([]Node, error) {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	return l.Actuator.Nodes(ctx)
}

// samples returns the valid samples, even with an error.
func (l Loop) samples(ctx context.Context, nodes []Node) ([]Sample, error) {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	samples, err := l.Source.Sample(ctx, working(nodes))
	valid, fault := validSamples(samples, nodes)
	return valid, errors.Join(err, fault)
}

// waiting returns the valid jobs, even with an error.
func (l Loop) waiting(ctx context.Context, queue QueueSource) ([]Job, error) {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	jobs, err := queue.Waiting(ctx)
	valid := slices.DeleteFunc(slices.Clone(jobs), func(job Job) bool { return job.check() != nil })
	return valid, errors.Join(err, checkJobs(jobs))
}

func (l Loop) apply(ctx context.Context, decisions []Decision) error {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	if batch, ok := l.Actuator.(BatchActuator); ok {
		return batch.ApplyAll(ctx, slices.Clone(decisions))
	}
	return l.Actuator.Apply(ctx, decisions[0])
}

// validSamples drops the samples that are invalid, so that one broken sensor cannot stop the
// wakes. It also reports samples that match no node while a node has none, which
// suggests that the source spells names differently. The error describes the first fault.
func validSamples(samples []Sample, nodes []Node) (valid []Sample, fault error) {
	byName := make(map[string]*Node, len(nodes))
	for i := range nodes {
		byName[nodes[i].Name] = &nodes[i]
	}
	sampled := make(map[string]bool, len(nodes))
	var unlisted []string
	for _, sample := range samples {
		node := byName[sample.Node]
		if node == nil {
			unlisted = append(unlisted, sample.Node)
		} else if err := sample.check(node); err != nil {
			fault = cmp.Or(fault, err)
		} else {
			valid = append(valid, sample)
			sampled[node.Name] = true
		}
	}
	unsampled := slices.DeleteFunc(working(nodes), func(name string) bool { return sampled[name] })
	if fault == nil && len(unsampled) > 0 && len(unlisted) > 0 {
		fault = invalid("there is no sample of node %q, but one of %q, which is no node", unsampled[0], unlisted[0])
	}
	return valid, fault
}

// working names the nodes that carry load.
func working(nodes []Node) []string {
	var names []string
	for _, node := range nodes {
		if node.State.working() {
			names = append(names, node.Name)
		}
	}
	return names
}
