package plugin

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clientset "k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	fwk "k8s.io/kube-scheduler/framework"
)

// maxRequests is the most bindings under way. A planned batch passes the filters faster than an API server binds it,
// and each request past the 100 streams of a connection would open a new one.
const maxRequests = 48

// rebinding repeats a committed member's binding for five minutes.
var rebinding = wait.Backoff{Steps: 300, Duration: time.Second, Jitter: 0.1}

// A binder makes the requests that bind pods.
type binder struct {
	client   clientset.Interface
	requests chan struct{} // holds a token for each pod that has a request under way
}

func newBinder(client clientset.Interface) binder {
	return binder{client: client, requests: make(chan struct{}, maxRequests)}
}

func (b binder) inTurn(request func() error) error {
	b.requests <- struct{}{}
	defer func() { <-b.requests }()
	return request()
}

// Bind binds a pod. For the member of a gang it waits out an outage, and so keeps the member's room.
func (b binder) Bind(ctx context.Context, state fwk.CycleState, pod *corev1.Pod, node string) *fwk.Status {
	bind := func() error {
		return b.inTurn(func() error { return b.ensureBound(ctx, pod, node) })
	}
	if !has(state, memberKey) {
		return fwk.AsStatus(bind())
	}
	// Any other error may pass: an API server that has just started even denies rights for a moment.
	mayPass := func(err error) bool {
		deletedOrTaken := apierrors.IsNotFound(err) || apierrors.IsConflict(err)
		return !deletedOrTaken && ctx.Err() == nil
	}
	return fwk.AsStatus(retry.OnError(rebinding, mayPass, bind))
}

// ensureBound binds a pod, unless an earlier request has done so and its answer was lost. To report that as a failure
// would free the pod's room for others.
func (b binder) ensureBound(ctx context.Context, pod *corev1.Pod, node string) error {
	pods := b.client.CoreV1().Pods(pod.Namespace)
	bindErr := pods.Bind(ctx, binding(pod, node), metav1.CreateOptions{})
	if !apierrors.IsConflict(bindErr) {
		return bindErr
	}
	current, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if current.UID != pod.UID || current.Spec.NodeName != node {
		return bindErr
	}
	return nil
}

// prepare tries a member's binding out, and nominates its node. If this process dies while the gang is bound, the
// nominations keep the room of the remaining members under the next leader.
func (b binder) prepare(ctx context.Context, pod *corev1.Pod, node string) error {
	return b.inTurn(func() error {
		pods := b.client.CoreV1().Pods(pod.Namespace)
		dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		if err := pods.Bind(ctx, binding(pod, node), dryRun); err != nil {
			return fmt.Errorf("a pod of its gang cannot be bound: %w", err)
		}
		patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "status": {"nominatedNodeName": %q}}`, pod.UID, node)
		_, err := pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		if err != nil {
			return fmt.Errorf("a pod of its gang cannot be nominated: %w", err)
		}
		return nil
	})
}

func binding(pod *corev1.Pod, node string) *corev1.Binding {
	return &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}
}
