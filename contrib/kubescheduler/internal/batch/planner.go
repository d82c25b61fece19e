// Package batch gathers new pods into batches, has each batch planned, and remembers the planned nodes until the
// scheduler has used them. A plan is only advice: every pod is released in time, with a node or without.
package batch

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Config ties a planner to a scheduler. The planner holds no lock while it calls Gang, Plan or Release.
type Config struct {
	// MaxWait is the longest that a pod is held for its plan.
	MaxWait time.Duration

	// Waiting reports whether a pod still exists and has no node.
	Waiting func(*corev1.Pod) bool

	// Gang returns the members of a pod's gang that wait for a node, or nil if it is in no gang.
	Gang func(*corev1.Pod) []*corev1.Pod

	// Plan returns the nodes of the pods that it can place. It is never called while an earlier call runs.
	Plan func(context.Context, Request) (map[types.UID]string, error)

	// Release hands a pod or a whole gang to the scheduler. It may block until the context ends.
	Release func(context.Context, []*corev1.Pod)
}

// A Request asks for the plan of a batch.
type Request struct {
	Pods []*corev1.Pod

	// Taken has the nodes of other pods, which are planned or assumed but perhaps not yet seen to be bound.
	Taken map[types.UID]string

	// Time is how long the search may take.
	Time time.Duration
}

// A Planner is safe for several goroutines.
type Planner struct {
	config  Config
	arrived chan struct{} // signals that next has grown
	idle    chan struct{} // holds a token unless Config.Plan is running

	mu      sync.Mutex
	entries map[types.UID]*entry
	next    []*corev1.Pod // the next batch
	since   time.Time     // when the first of next arrived
}

// An entry is what the planner knows of a pod that has no node yet.
type entry struct {
	pod     *corev1.Pod
	held    bool
	node    string // planned or assumed; "" for none
	assumed bool

	// replicas has the pods of its batch that can take its planned node in exchange for their own.
	replicas []*entry
}

// New returns a planner, which holds all pods until [Planner.Run] is called.
func New(config Config) *Planner {
	p := &Planner{
		config:  config,
		arrived: make(chan struct{}, 1),
		idle:    make(chan struct{}, 1),
		entries: map[types.UID]*entry{},
	}
	p.idle <- struct{}{}
	return p
}

// Hold reports whether a pod has to wait for its plan. A pod that is new to the planner joins the next batch. Once
// released, a pod is not held again, so one that found no node is ahead of all new pods when room comes free.
func (p *Planner) Hold(pod *corev1.Pod) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.entries[pod.UID] == nil {
		p.entries[pod.UID] = &entry{pod: pod, held: true}
		p.enqueue(pod)
	}
	return p.entries[pod.UID].held
}

// Replan has a pod and its gang planned and released once more.
func (p *Planner) Replan(pod *corev1.Pod) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.enqueue(pod)
}

func (p *Planner) enqueue(pod *corev1.Pod) {
	if len(p.next) == 0 {
		p.since = time.Now()
	}
	p.next = append(p.next, pod)
	select {
	case p.arrived <- struct{}{}:
	default:
	}
}

// entryOf returns a pod's entry, which it makes if there is none.
func (p *Planner) entryOf(pod *corev1.Pod) *entry {
	if p.entries[pod.UID] == nil {
		p.entries[pod.UID] = &entry{pod: pod}
	}
	return p.entries[pod.UID]
}

// Assume notes that the scheduler has chosen a pod's node, planned or not.
func (p *Planner) Assume(pod *corev1.Pod, node string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.entryOf(pod)
	e.node = node
	e.assumed = true
}

// Assumed reports whether the scheduler has chosen a node for a pod that is not yet seen to be bound.
func (p *Planner) Assumed(pod *corev1.Pod) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.entries[pod.UID]
	return e != nil && e.assumed
}

// Forget drops a pod's planned or assumed node.
func (p *Planner) Forget(pod *corev1.Pod) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e := p.entries[pod.UID]; e != nil {
		e.node = ""
		e.assumed = false
	}
}
