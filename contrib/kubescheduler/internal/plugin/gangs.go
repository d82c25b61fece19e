package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubescheduler/internal/batch"
	"github.com/metasched/metasched/contrib/kubescheduler/internal/gang"
)

// permitTimeout ends a round whose last member never comes, as when that is deleted on its way.
const permitTimeout = time.Minute

// gangs takes the members of gangs through the rounds of a [gang.Coordinator].
type gangs struct {
	profile framework.Framework
	planner *batch.Planner
	view    *view
	rounds  *gang.Coordinator
	binder  binder
}

// gangOf returns the name of a pod's gang, with its namespace, or "".
func gangOf(pod *corev1.Pod) string {
	if pod.Labels[kubernetes.GangLabel] == "" {
		return ""
	}
	return pod.Namespace + "/" + pod.Labels[kubernetes.GangLabel]
}

// unplaced returns the members of a gang for which the scheduler has not chosen a node.
func (g *gangs) unplaced(name string) []*corev1.Pod {
	return slices.DeleteFunc(g.view.members(name), func(pod *corev1.Pod) bool { return !g.isUnplaced(pod) })
}

// isUnplaced asks the view last, since the planner forgets a pod once the view shows it as bound.
func (g *gangs) isUnplaced(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && !g.planner.Assumed(pod) && g.view.waiting(pod)
}

// checkGang returns why a pod's gang cannot start now.
func (g *gangs) checkGang(pod *corev1.Pod) error {
	name := gangOf(pod)
	if name == "" {
		return nil
	}
	if err := g.rounds.Failure(name); err != nil {
		return err
	}
	err := g.checkComplete(g.view.members(name))
	if err != nil {
		g.rounds.Fail(name, err)
	}
	return err
}

// checkComplete's errors do not count the members, since each new message costs a request for each of them.
func (g *gangs) checkComplete(members []*corev1.Pod) error {
	size := 0
	for _, member := range members {
		if member.Spec.NodeName != "" {
			continue
		}
		if len(member.Spec.SchedulingGates) > 0 || member.Spec.SchedulerName != g.profile.ProfileName() {
			return errors.New("a pod of its gang has a scheduling gate or another scheduler")
		}
		text, given := member.Labels[kubernetes.GangSizeLabel]
		if !given {
			continue
		}
		stated, err := strconv.Atoi(text)
		if err != nil || stated < 1 {
			return fmt.Errorf("the label %s of its gang is %q, want a whole number from 1", kubernetes.GangSizeLabel, text)
		}
		size = max(size, stated)
	}
	if len(members) < size {
		return fmt.Errorf("its gang has fewer than %d pods", size)
	}
	return nil
}

// failGang frees the room that a gang holds, since one of its members fits nowhere.
func (g *gangs) failGang(pod *corev1.Pod, statuses framework.NodeToStatusReader) {
	cause := errors.New("a pod of its gang fits no node")
	byNode, ok := statuses.(*framework.NodeToStatus)
	if ok && byNode.Len() > 0 {
		reasons := sets.New[string]()
		byNode.ForEachExplicitNode(func(_ string, status *fwk.Status) { reasons.Insert(status.Reasons()...) })
		cause = fmt.Errorf("%w: %s", cause, strings.Join(sets.List(reasons), ", "))
	}
	g.rounds.Fail(gangOf(pod), cause)
}

func (g *gangs) reject(member types.UID, cause error) {
	if waiting := g.profile.GetWaitingPod(member); waiting != nil {
		waiting.Reject(Name, cause.Error())
	}
}

func (g *gangs) replan(name string) bool {
	members := g.unplaced(name)
	if len(members) > 0 {
		g.planner.Replan(members[0])
	}
	return len(members) > 0
}

// Permit holds a gang's members, each with its node reserved, until the last has one too.
func (g *gangs) Permit(
	_ context.Context, state fwk.CycleState, pod *corev1.Pod, _ string,
) (*fwk.Status, time.Duration) {
	name := gangOf(pod)
	if name == "" {
		return nil, 0
	}
	// A member that is deleted while the gang is scheduled must not make the rest look complete.
	members := g.view.members(name)
	last := !slices.ContainsFunc(members, g.isUnplaced)
	if last {
		if err := g.checkComplete(members); err != nil {
			g.rounds.Fail(name, err)
		}
	}
	joined, err := g.rounds.Join(name, pod.UID, last)
	if err != nil {
		return fwk.NewStatus(fwk.Unschedulable, err.Error()), 0
	}
	state.Write(memberKey, mark{})
	if !last {
		return fwk.NewStatus(fwk.Wait), permitTimeout
	}
	for _, member := range joined {
		if waiting := g.profile.GetWaitingPod(member); waiting != nil {
			waiting.Allow(Name)
		}
	}
	return nil, 0
}

// PreBindPreFlight reports whether PreBind has work to do.
func (*gangs) PreBindPreFlight(_ context.Context, state fwk.CycleState, _ *corev1.Pod, _ string) *fwk.Status {
	if !has(state, memberKey) {
		return fwk.NewStatus(fwk.Skip)
	}
	return nil
}

// PreBind returns once every member of the pod's gang is ready to be bound. It follows the stock plugins, so their
// volumes and devices are ready too.
func (g *gangs) PreBind(ctx context.Context, _ fwk.CycleState, pod *corev1.Pod, node string) *fwk.Status {
	err := g.rounds.Prepare(ctx, pod.UID, func() error { return g.binder.prepare(ctx, pod, node) })
	return fwk.AsStatus(err)
}

// PostBind takes a member out of its round.
func (g *gangs) PostBind(_ context.Context, _ fwk.CycleState, pod *corev1.Pod, _ string) {
	g.rounds.Leave(pod.UID)
}

// Drain starts no further gang, and waits until those that have begun to bind are bound.
func (g *gangs) Drain(ctx context.Context) error { return g.rounds.Drain(ctx) }
