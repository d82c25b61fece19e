package plugin

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/metasched/metasched/contrib/kubescheduler/internal/batch"
)

// steering holds pods back for their plan, and leads them to their planned nodes.
type steering struct {
	profile framework.Framework
	planner *batch.Planner
}

// PreEnqueue holds a new pod until its batch is planned or its time is up. Pods that have no choice of node pass.
func (s *steering) PreEnqueue(_ context.Context, pod *corev1.Pod) *fwk.Status {
	heldByOthers := len(pod.Spec.SchedulingGates) > 0
	hasItsNode := pod.Status.NominatedNodeName != "" || daemonNode(pod) != ""
	if heldByOthers || hasItsNode || !s.planner.Hold(pod) {
		return nil
	}
	return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "waiting for its plan")
}

// activate has the scheduler try pods again.
func (s *steering) activate(ctx context.Context, pods ...*corev1.Pod) {
	byUID := map[string]*corev1.Pod{}
	for _, pod := range pods {
		byUID[string(pod.UID)] = pod
	}
	s.profile.Activate(klog.FromContext(ctx), byUID)
}

// steer returns the pod's planned node if all of the profile's filters accept it, or else "".
func (s *steering) steer(ctx context.Context, state fwk.CycleState, pod *corev1.Pod) string {
	mayRefuse := func(e framework.Extender) bool { return e.IsFilter() && e.IsInterested(pod) }
	if slices.ContainsFunc(s.profile.Extenders(), mayRefuse) {
		return ""
	}
	node := s.planner.Choose(pod, s.trial(ctx, pod))
	if node != "" {
		state.Write(steeredKey, mark{})
	}
	return node
}

// trial returns a function that reports whether the filters accept the pod on a node. They need a state of their own,
// since that of the pod's cycle is complete only when its PreFilter phase has ended.
func (s *steering) trial(ctx context.Context, pod *corev1.Pod) func(node string) bool {
	state := framework.NewCycleState()
	state.Write(trialKey, mark{})
	preFilter := sync.OnceValues(func() (*framework.PreFilterResult, *fwk.Status) {
		result, status, _ := s.profile.RunPreFilterPlugins(ctx, state, pod)
		return result, status
	})
	return func(node string) bool {
		candidates, status := preFilter()
		if !status.IsSuccess() || !candidates.AllNodes() && !candidates.NodeNames.Has(node) {
			return false
		}
		info, err := s.profile.SnapshotSharedLister().NodeInfos().Get(node)
		return err == nil && s.profile.RunFilterPluginsWithNominatedPods(ctx, state, pod, info).IsSuccess()
	}
}
