package plugin

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"
)

// daemons keeps room for the pods of DaemonSets, whichever scheduler is to bind them. Plans leave that room by
// themselves. This is for the pods that have no plan, and for daemons that come after it.
type daemons struct {
	view *view
}

// Filter refuses a node where the pod would take the room of a daemon that is on its way. As with nominated pods, a
// daemon of a lower priority does not count. Nor does one that would not fit anyway.
func (d daemons) Filter(_ context.Context, _ fwk.CycleState, pod *corev1.Pod, node fwk.NodeInfo) *fwk.Status {
	if daemonNode(pod) != "" {
		return nil
	}
	var withDaemons fwk.NodeInfo
	for _, daemon := range d.view.daemonsOf(node.Node().Name) {
		// The node's own list says whether it has the daemon, since it may lag behind the view or be ahead of it.
		counted := slices.ContainsFunc(node.GetPods(), func(p fwk.PodInfo) bool { return p.GetPod().UID == daemon.UID })
		if counted || daemon.DeletionTimestamp != nil || helpers.PodPriority(daemon) < helpers.PodPriority(pod) {
			continue
		}
		if withDaemons == nil {
			withDaemons = node.Snapshot()
		}
		if fits(daemon, withDaemons) {
			withDaemons.AddPodInfo(&framework.PodInfo{Pod: daemon})
		}
	}
	if withDaemons != nil && fits(pod, node) && !fits(pod, withDaemons) {
		return fwk.NewStatus(fwk.Unschedulable, "node(s) had room only for their DaemonSet pods")
	}
	return nil
}

func fits(pod *corev1.Pod, node fwk.NodeInfo) bool {
	return len(noderesources.Fits(pod, node, noderesources.ResourceRequestsOptions{EnablePodLevelResources: true})) == 0
}

// EventsToRegister lists the events that may make room for a pod that Filter has refused.
func (daemons) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	unlessInGang := func(_ klog.Logger, pod *corev1.Pod, _, _ any) (fwk.QueueingHint, error) {
		if gangOf(pod) != "" { // a gang is tried again as a whole
			return fwk.QueueSkip, nil
		}
		return fwk.Queue, nil
	}
	lessDemand := fwk.ClusterEvent{Resource: fwk.Pod, ActionType: fwk.Delete | fwk.UpdatePodScaleDown}
	moreRoom := fwk.ClusterEvent{Resource: fwk.Node, ActionType: fwk.Add | fwk.UpdateNodeAllocatable}
	return []fwk.ClusterEventWithHint{
		{Event: lessDemand, QueueingHintFn: unlessInGang},
		{Event: moreRoom, QueueingHintFn: unlessInGang},
	}, nil
}

// daemonNode returns the node that a DaemonSet made a pod for, or "" for any other pod.
func daemonNode(pod *corev1.Pod) string {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || owner.Kind != "DaemonSet" {
		return ""
	}
	if pod.Spec.NodeName != "" || pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return pod.Spec.NodeName
	}
	required := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return ""
	}
	for _, term := range required.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn { // the API server admits only metadata.name, with one value
				return field.Values[0]
			}
		}
	}
	return ""
}
