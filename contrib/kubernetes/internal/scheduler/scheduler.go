// Package scheduler is a Kubernetes scheduler that plans the waiting pods in batches.
package scheduler

import (
	"context"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	clientset "k8s.io/client-go/kubernetes"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/schedule/place"
)

// Config has no defaults.
type Config struct {
	Client clientset.Interface
	Log    *slog.Logger

	// Name is the spec.schedulerName of the pods to place.
	Name string

	// Time is the most for the plan of a large batch, and Workers how many goroutines make it.
	Time    time.Duration
	Workers int

	// A batch is planned once nothing has changed for Quiet, or at the latest ten times that after its first change.
	Quiet time.Duration

	// DryRun logs what would be done, and writes nothing.
	DryRun bool

	// Planned, if not nil, is called between a plan and its bindings.
	Planned func()
}

// A scheduler belongs to one goroutine.
type scheduler struct {
	Config
	watcher *watcher
	notes   map[types.UID]*note // on pods that the watcher shows as waiting
	due     time.Time           // of the next cycle, if nothing changes before; zero for none
}

// A note is what the scheduler knows of a waiting pod.
type note struct {
	// The pod counts as on this node, since its binding has been sent. If the outcome of that is unknown, it is looked up at doubt.
	node  string
	doubt time.Time

	// After bindings that failed, it waits until retry.
	failures int
	retry    time.Time

	message  string // the last that was reported
	reported time.Time
}

// Run schedules until ctx ends. It keeps nothing that it cannot read from the API server again, and waits out that one's absence.
func Run(ctx context.Context, config Config) error {
	w, err := watch(ctx, config.Client)
	if err != nil {
		return err
	}
	defer w.stop()
	s := &scheduler{Config: config, watcher: w, notes: map[types.UID]*note{}}
	for synced := w.synced(ctx); synced && ctx.Err() == nil; s.await(ctx) {
		s.due = time.Time{}
		if err := s.cycle(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("cannot plan", "error", err)
			s.again(time.Now().Add(10 * time.Second))
		}
	}
	return nil
}

// again asks for a cycle by some time.
func (s *scheduler) again(at time.Time) {
	if s.due.IsZero() || at.Before(s.due) {
		s.due = at
	}
}

// await returns when a cycle is due, or a batch of changes has gathered.
func (s *scheduler) await(ctx context.Context) {
	var due, quiet, latest <-chan time.Time
	if !s.due.IsZero() {
		due = time.After(time.Until(s.due))
	}
	for {
		select {
		case <-s.watcher.changes:
			if quiet = time.After(s.Quiet); latest == nil {
				latest = time.After(10 * s.Quiet)
			}
			continue
		case <-ctx.Done():
		case <-due:
		case <-quiet:
		case <-latest:
		}
		return
	}
}

func (s *scheduler) cycle(ctx context.Context) error {
	cluster := s.watcher.cluster()
	if waiting := s.assume(ctx, cluster.Pods); waiting == 0 {
		return nil
	}
	now := time.Now()
	conversion := kubernetes.Convert(cluster, kubernetes.Options{Schedules: func(pod *corev1.Pod) bool {
		return pod.Spec.SchedulerName == s.Name && !s.notes[pod.UID].retry.After(now)
	}})
	fresh := 0
	for _, t := range conversion.Problem.Tasks {
		if t.Current == "" {
			fresh++
		}
	}
	if fresh < len(conversion.Nodes) { // then most pods are yet to come
		spareRareNodes(conversion.Problem.Nodes)
	}
	// A small batch has little to gain from a long search, and should not wait for one.
	limit := min(s.Time, 50*time.Millisecond+time.Duration(fresh)*time.Millisecond)
	plan, err := place.Solve(ctx, conversion.Problem, nil, metasched.Options{Time: limit, Workers: s.Workers})
	if err != nil {
		return err
	}
	if fresh > len(plan.Unplaced) {
		s.Log.Info("planned", "placed", fresh-len(plan.Unplaced), "unplaced", len(plan.Unplaced), "nodes", plan.NodesUsed, "took", time.Since(now))
	}
	if s.Planned != nil {
		s.Planned()
	}

	waiting := conversion.Held
	if failed, whole := s.carryOut(ctx, conversion, plan); whole {
		for _, u := range plan.Unplaced {
			waiting = append(waiting, kubernetes.Held{Pod: conversion.Pods[u.Task], Message: u.String()})
		}
	} else {
		waiting = append(waiting, failed...)
		s.again(time.Now().Add(s.Quiet))
	}
	s.report(ctx, waiting)
	return nil
}

// assume shows the pods whose bindings are on their way as bound, so that no plan gives their room away. It brings the notes up
// to date, and returns how many pods wait for this scheduler.
func (s *scheduler) assume(ctx context.Context, pods []*corev1.Pod) (waiting int) {
	notes := map[types.UID]*note{}
	var doubted []*corev1.Pod
	for _, pod := range pods {
		if pod.Spec.NodeName != "" || pod.Spec.SchedulerName != s.Name {
			continue
		}
		if notes[pod.UID] = s.notes[pod.UID]; notes[pod.UID] == nil {
			notes[pod.UID] = new(note)
		}
		if doubt := notes[pod.UID].doubt; !doubt.IsZero() && !doubt.After(time.Now()) {
			doubted = append(doubted, pod)
		}
	}
	s.notes = notes
	each(doubted, func(_ int, pod *corev1.Pod) { s.settle(ctx, pod) })

	for k, pod := range pods {
		switch n := notes[pod.UID]; {
		case n == nil:
		case n.node != "":
			bound := *pod
			if bound.Spec.NodeName, pods[k] = n.node, &bound; !n.doubt.IsZero() {
				s.again(n.doubt)
			}
		case n.retry.After(time.Now()):
			s.again(n.retry)
		default:
			waiting++
		}
	}
	return waiting
}
