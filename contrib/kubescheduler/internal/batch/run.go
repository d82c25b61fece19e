package batch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

const (
	// A batch closes once no pod has arrived for quietTime, or at the latest gatherTime after its first pod.
	quietTime  = 100 * time.Millisecond
	gatherTime = time.Second

	// A small batch has little to gain from a long search.
	leastSearch  = 20 * time.Millisecond
	searchPerPod = time.Millisecond
	mostSearch   = 2 * time.Second
)

// Run plans and releases batches until the context ends. Pods that were held before it is called count as new.
func (p *Planner) Run(ctx context.Context) {
	p.mu.Lock()
	p.since = time.Now()
	p.mu.Unlock()
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.arrived:
			p.gather()
			p.runBatch(ctx)
		}
	}
}

// gather returns when the next batch is to close.
func (p *Planner) gather() {
	p.mu.Lock()
	latest := time.After(time.Until(p.since.Add(min(gatherTime, p.config.MaxWait/4))))
	p.mu.Unlock()
	for {
		select {
		case <-p.arrived:
		case <-time.After(quietTime):
			return
		case <-latest:
			return
		}
	}
}

func (p *Planner) runBatch(ctx context.Context) {
	p.mu.Lock()
	arrivals := p.next
	deadline := p.since.Add(p.config.MaxWait)
	p.next = nil
	p.mu.Unlock()

	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	units := p.group(arrivals)
	pods := slices.Concat(units...)
	request := p.request(pods, time.Until(deadline))
	logger := klog.FromContext(ctx).WithValues("pods", len(pods))
	began := time.Now()
	nodes, err := p.plan(ctx, request)
	if err != nil {
		logger.Error(err, "Scheduling a batch without a plan")
	} else {
		logger.V(2).Info("Planned a batch", "placed", len(nodes), "took", time.Since(began))
	}
	p.adopt(pods, nodes)
	for _, unit := range units {
		p.config.Release(ctx, unit)
	}
}

// group returns the units in which pods are released, the most urgent first: single pods, and whole gangs.
func (p *Planner) group(arrivals []*corev1.Pod) (units [][]*corev1.Pod) {
	slices.SortStableFunc(arrivals, func(a, b *corev1.Pod) int {
		byPriority := cmp.Compare(helpers.PodPriority(b), helpers.PodPriority(a))
		return cmp.Or(byPriority, a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	grouped := map[types.UID]bool{}
	for _, first := range arrivals {
		if grouped[first.UID] {
			continue
		}
		var unit []*corev1.Pod
		for _, pod := range append(p.config.Gang(first), first) {
			if !grouped[pod.UID] {
				grouped[pod.UID] = true
				unit = append(unit, pod)
			}
		}
		units = append(units, unit)
	}
	return units
}

// request also drops the entries of the pods that are bound or gone.
func (p *Planner) request(pods []*corev1.Pod, timeLeft time.Duration) Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.entries, func(_ types.UID, e *entry) bool { return !p.config.Waiting(e.pod) })

	request := Request{Taken: map[types.UID]string{}}
	for uid, e := range p.entries {
		if e.node != "" {
			request.Taken[uid] = e.node
		}
	}
	for _, pod := range pods {
		if request.Taken[pod.UID] == "" && p.config.Waiting(pod) {
			request.Pods = append(request.Pods, pod)
		}
	}
	request.Time = min(leastSearch+time.Duration(len(request.Pods))*searchPerPod, mostSearch, timeLeft/2)
	return request
}

// plan returns by the context's deadline, even if Config.Plan does not.
func (p *Planner) plan(ctx context.Context, request Request) (map[types.UID]string, error) {
	if len(request.Pods) == 0 {
		return nil, nil
	}
	if request.Time <= 0 {
		return nil, context.DeadlineExceeded
	}
	select {
	case <-p.idle:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var nodes map[types.UID]string
	done := make(chan error, 1)
	go func() {
		var err error
		nodes, err = p.planSafely(ctx, request)
		p.idle <- struct{}{}
		done <- err
	}()
	select {
	case err := <-done:
		return nodes, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// planSafely turns a panic into an error. The same pods would cause it after each restart, and stop all scheduling.
func (p *Planner) planSafely(ctx context.Context, request Request) (nodes map[types.UID]string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the planner panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return p.config.Plan(ctx, request)
}

// adopt ends the hold on the pods of a batch, and gives them their planned nodes.
func (p *Planner) adopt(pods []*corev1.Pod, nodes map[types.UID]string) {
	kinds := make([]string, len(pods))
	for i, pod := range pods {
		kinds[i] = kindOf(pod)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	replicas := map[string][]*entry{}
	for i, pod := range pods {
		e := p.entryOf(pod)
		e.held = false
		if e.node == "" {
			e.node = nodes[pod.UID]
		}
		if kinds[i] != "" {
			replicas[kinds[i]] = append(replicas[kinds[i]], e)
		}
	}
	for i, pod := range pods {
		p.entries[pod.UID].replicas = replicas[kinds[i]]
	}
}
