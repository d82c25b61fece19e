package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

const none = -1

// A world is a problem with the figures that every run of it needs.
type world struct {
	workflow.Problem
	options workflow.RunOptions
	seed    uint64

	parents   [][]int           // in the order of Task.After
	estimates [][]time.Duration // by task and node, or workflow.Never
	slots     []slot
	length    time.Duration // HEFT's makespan
}

type slot struct{ node, number int }

func newWorld(ctx context.Context, p workflow.Problem, seed uint64, options workflow.RunOptions) (*world, error) {
	heft, err := workflow.HEFT(ctx, p)
	if err != nil {
		return nil, err
	}

	w := &world{Problem: p, options: options, seed: seed, length: heft.Makespan}
	for j, n := range p.Nodes {
		for number := range max(n.Slots, 1) {
			w.slots = append(w.slots, slot{node: j, number: number})
		}
	}
	index := map[string]int{}
	for i, t := range p.Tasks {
		index[t.Name] = i
	}
	for _, t := range p.Tasks {
		var parents []int
		for _, d := range t.After {
			parents = append(parents, index[d.Task])
		}
		w.parents = append(w.parents, parents)
		w.estimates = append(w.estimates, estimatesOf(t, p.Nodes))
	}
	return w, nil
}

func estimatesOf(t workflow.Task, nodes []workflow.Node) []time.Duration {
	estimates := make([]time.Duration, len(nodes))
	for j, n := range nodes {
		switch {
		case t.Pin != "" && t.Pin != n.Name:
			estimates[j] = workflow.Never
		case len(t.Times) > 0:
			estimates[j] = t.Times[j]
		default:
			estimates[j] = time.Duration(math.RoundToEven(float64(t.Duration) / cmp.Or(n.Speed, 1)))
		}
	}
	return estimates
}

func (w *world) transfer(bytes int64, node int) time.Duration {
	if w.Nodes[node].Bandwidth == 0 {
		return 0
	}
	return time.Duration(math.RoundToEven(float64(bytes) * (1e9 / w.Nodes[node].Bandwidth)))
}

// A scenario says how the estimates are wrong.
type scenario struct {
	noise      float64 // the σ of a log-normal factor whose mean is 1
	bias       float64 // the logarithm of a factor that all tasks share
	stragglers bool    // one task in 20 takes four times as long
	loss       bool    // a node is lost, at 20% to 60% of HEFT's makespan
}

var scenarios = map[string]scenario{
	"exact":      {},
	"slight":     {noise: 0.05},
	"noise":      {noise: 0.3},
	"stragglers": {noise: 0.3, stragglers: true},
	"lost":       {noise: 0.3, stragglers: true, loss: true},
	"slower":     {noise: 0.3, bias: math.Log(3)},
	"faster":     {noise: 0.3, bias: -math.Log(3)},
}

// luck is what happens in one run, whoever decides.
type luck struct {
	factors  []float64 // by task: its real time over its estimate
	lostNode int
	lostAt   time.Duration
}

func (s scenario) draw(w *world, seed uint64) luck {
	rng := rand.New(rand.NewPCG(seed, w.seed+99))
	l := luck{lostNode: none, lostAt: workflow.Never}
	for range w.Tasks {
		factor := math.Exp(s.bias + s.noise*rng.NormFloat64() - s.noise*s.noise/2)
		if straggles := rng.Float64() < 0.05; straggles && s.stragglers {
			factor *= 4
		}
		l.factors = append(l.factors, factor)
	}
	if s.loss {
		l.lostNode = rng.IntN(len(w.Nodes))
		l.lostAt = time.Duration(float64(w.length) * (0.2 + 0.4*rng.Float64()))
	}
	return l
}

// A policy decides which tasks start. It sees the state of a run, but not its luck.
type policy interface {
	finished(task int) error
	lost(node int) error

	// decide starts tasks, and returns when it wants to be asked again at the latest.
	decide(ctx context.Context) (wake time.Duration, err error)
}

type newPolicy func(context.Context, *state) (policy, error)

// A state is a run under way. A task takes its slot, fetches its input from the other nodes, and then works.
type state struct {
	*world
	luck luck

	now      time.Duration
	tasks    []progress
	occupant []int // by slot, or none
	gone     int   // the node that has been lost, or none
}

type progress struct {
	running, done bool
	slot          int
	start, finish time.Duration // of its work; policies do not read the finish until it is done
}

func (s *state) ready(i int) bool {
	unfinished := func(parent int) bool { return !s.tasks[parent].done }
	return !s.tasks[i].running && !s.tasks[i].done && !slices.ContainsFunc(s.parents[i], unfinished)
}

// fetch returns how long a ready task takes to get its input on a node.
func (s *state) fetch(i, node int) time.Duration {
	var longest time.Duration
	for k, parent := range s.parents[i] {
		if s.slots[s.tasks[parent].slot].node != node {
			longest = max(longest, s.transfer(s.Tasks[i].After[k].Bytes, node))
		}
	}
	return longest
}

// start gives a task a slot. It refuses what no policy may do.
func (s *state) start(i, slot int) error {
	node := s.slots[slot].node
	if !s.ready(i) || s.occupant[slot] != none || node == s.gone || s.estimates[i][node] == workflow.Never {
		return errors.New("a task was started that cannot start")
	}
	start := s.now + s.fetch(i, node)
	work := max(time.Duration(float64(s.estimates[i][node])*s.luck.factors[i]), 1)
	s.tasks[i] = progress{running: true, slot: slot, start: start, finish: start + work}
	s.occupant[slot] = i
	return nil
}

// simulate returns the makespan of one run.
func simulate(ctx context.Context, w *world, l luck, create newPolicy) (time.Duration, error) {
	s := &state{
		world:    w,
		luck:     l,
		tasks:    make([]progress, len(w.Tasks)),
		occupant: slices.Repeat([]int{none}, len(w.slots)),
		gone:     none,
	}
	p, err := create(ctx, s)
	for err == nil && slices.ContainsFunc(s.tasks, func(t progress) bool { return !t.done }) {
		var wake time.Duration
		wake, err = p.decide(ctx)
		if err == nil {
			err = s.advance(p, wake)
		}
	}
	return s.now, err
}

// advance moves on to the next event, and tells the policy of it.
func (s *state) advance(p policy, wake time.Duration) error {
	next := wake
	for _, i := range s.occupant {
		if i != none {
			next = min(next, s.tasks[i].finish)
		}
	}
	if s.gone == none && s.luck.lostAt < next {
		s.now = s.luck.lostAt
		s.lose(s.luck.lostNode)
		return p.lost(s.gone)
	}
	if next == workflow.Never {
		return errors.New("tasks are left that nothing will start")
	}

	s.now = next
	var errs []error
	for slot, i := range s.occupant {
		if i != none && s.tasks[i].finish == next {
			s.tasks[i].running = false
			s.tasks[i].done = true
			s.occupant[slot] = none
			errs = append(errs, p.finished(i))
		}
	}
	return errors.Join(errs...)
}

func (s *state) lose(node int) {
	s.gone = node
	for slot, i := range s.occupant {
		if i != none && s.slots[slot].node == node {
			s.tasks[i].running = false
			s.occupant[slot] = none
		}
	}
}
