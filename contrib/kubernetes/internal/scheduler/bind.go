package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/schedule/place"
)

const (
	requests       = 32 // at once
	requestTimeout = 5 * time.Second
	longestBackoff = time.Minute
)

// A binding is a step of a plan.
type binding struct {
	pod  *corev1.Pod
	node *corev1.Node
}

var errOutdated = errors.New("its node has changed since the plan")

// carryOut binds the pods that a plan places. It returns those whose binding failed, and whether all went as planned.
//
// Some pods are right where they are only if others get there too. Those go last, and only once a trial of each has passed.
func (s *scheduler) carryOut(ctx context.Context, c kubernetes.Conversion, plan place.Plan) (failed []kubernetes.Held, whole bool) {
	var loose, tied []binding
	for i, j := range plan.Assignment {
		if pod := c.Pods[i]; j < 0 || pod.Spec.NodeName != "" {
			continue
		} else if a := pod.Spec.Affinity; pod.Labels[kubernetes.GangLabel] != "" || len(pod.Spec.TopologySpreadConstraints) > 0 || a != nil && a.PodAffinity != nil {
			tied = append(tied, binding{pod, c.Nodes[j]})
		} else {
			loose = append(loose, binding{pod, c.Nodes[j]})
		}
	}
	for _, step := range []struct {
		bindings []binding
		trial    bool
	}{{loose, false}, {tied, true}, {tied, false}} {
		errs := make([]error, len(step.bindings))
		each(step.bindings, func(k int, b binding) { errs[k] = s.bind(ctx, b, step.trial) })
		for k, err := range errs {
			if b := step.bindings[k]; err != nil && !errors.Is(err, errOutdated) && !apierrors.IsNotFound(err) && ctx.Err() == nil {
				s.Log.Warn("cannot bind", "pod", b.pod.Namespace+"/"+b.pod.Name, "node", b.node.Name, "error", err)
				failed = append(failed, kubernetes.Held{Pod: b.pod, Message: fmt.Sprintf("its binding to %s failed: %v", b.node.Name, err)})
			}
		}
		if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
			return failed, false
		}
	}
	return nil, true
}

// bind changes only its own pod's note.
func (s *scheduler) bind(ctx context.Context, b binding, trial bool) error {
	n := s.notes[b.pod.UID]
	switch {
	case !s.watcher.unchanged(b.node):
		return errOutdated
	case s.DryRun && !trial:
		n.node = b.node.Name
		s.Log.Info("would bind", "pod", b.pod.Namespace+"/"+b.pod.Name, "node", b.node.Name)
		fallthrough
	case s.DryRun:
		return nil
	}
	var options metav1.CreateOptions
	if trial {
		options.DryRun = []string{metav1.DryRunAll}
	}
	// With the UID, a new pod of the same name is not bound. The server keeps to the timeout too.
	body := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: b.pod.Name, UID: b.pod.UID}, Target: corev1.ObjectReference{Kind: "Node", Name: b.node.Name}}
	err := s.Client.CoreV1().RESTClient().Post().Namespace(b.pod.Namespace).Resource("pods").Name(b.pod.Name).SubResource("binding").
		VersionedParams(&options, scheme.ParameterCodec).Timeout(requestTimeout).Body(body).Do(ctx).Error()
	if !trial {
		n.node = b.node.Name
	}
	if err == nil {
		return nil
	}
	n.retry, n.failures = time.Now().Add(min(time.Second<<min(n.failures, 10), longestBackoff)), n.failures+1
	if _, answered := errors.AsType[*apierrors.StatusError](err); !trial && answered && !apierrors.IsTimeout(err) && !apierrors.IsServerTimeout(err) {
		n.doubt = time.Now()
	} else if !trial { // it may yet take effect
		n.doubt = time.Now().Add(requestTimeout)
	}
	return err
}

// settle asks the API server where a pod is whose binding gave an error. Until that answers, the pod keeps its room.
func (s *scheduler) settle(ctx context.Context, pod *corev1.Pod) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	n := s.notes[pod.UID]
	switch now, err := s.Client.CoreV1().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err) || err == nil && now.UID != pod.UID:
		n.node, n.doubt, n.retry = "", time.Time{}, time.Now().Add(longestBackoff)
	case err == nil:
		n.node, n.doubt = now.Spec.NodeName, time.Time{}
	default:
		n.doubt = time.Now().Add(time.Second)
	}
}

// each makes a request for each item, several at once.
func each[T binding | *corev1.Pod | kubernetes.Held](items []T, request func(k int, item T)) {
	var group sync.WaitGroup
	var next atomic.Int64
	for range min(len(items), requests) {
		group.Go(func() {
			for k := int(next.Add(1)) - 1; k < len(items); k = int(next.Add(1)) - 1 {
				request(k, items[k])
			}
		})
	}
	group.Wait()
}
