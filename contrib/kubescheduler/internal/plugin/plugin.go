// Package plugin ties the planner of batches and the coordinator of gangs to kube-scheduler's extension points.
//
//	PreEnqueue  holds a new pod until its batch is planned
//	PreFilter   narrows the search to the planned node, if every filter accepts that; turns an incomplete gang down
//	Filter      keeps room for the pods of DaemonSets
//	PostFilter  fails the gang of a pod that fits nowhere
//	Reserve     tells the planner where a pod goes
//	Permit      holds a gang's members until all have nodes
//	PreBind     records those nodes in the API server, and commits the gang
//	Bind        binds a few pods at a time, and a committed member even through an outage
//	PostBind    counts the member as bound
package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"sigs.k8s.io/yaml"

	"github.com/metasched/metasched/contrib/kubescheduler/internal/batch"
	"github.com/metasched/metasched/contrib/kubescheduler/internal/gang"
)

// Name is the plugin's name in a configuration.
const Name = "Metasched"

// args are the plugin's arguments in a configuration.
type args struct {
	// MaxWait is the longest that a pod is held for its plan.
	MaxWait metav1.Duration `json:"maxWait"`
}

const defaultMaxWait = 5 * time.Second

func decodeArgs(object runtime.Object) (args, error) {
	decoded := args{MaxWait: metav1.Duration{Duration: defaultMaxWait}}
	if given, ok := object.(*runtime.Unknown); ok {
		if err := yaml.UnmarshalStrict(given.Raw, &decoded); err != nil {
			return args{}, err
		}
	}
	if decoded.MaxWait.Duration < 0 {
		return args{}, fmt.Errorf("maxWait is %v, want 0s or more", decoded.MaxWait.Duration)
	}
	return decoded, nil
}

// A Plugin serves one profile.
type Plugin struct {
	*steering
	*gangs
	daemons
	binder
}

var (
	_ framework.PreEnqueuePlugin  = (*Plugin)(nil)
	_ framework.EnqueueExtensions = (*Plugin)(nil)
	_ framework.PreFilterPlugin   = (*Plugin)(nil)
	_ framework.FilterPlugin      = (*Plugin)(nil)
	_ framework.PostFilterPlugin  = (*Plugin)(nil)
	_ framework.ReservePlugin     = (*Plugin)(nil)
	_ framework.PermitPlugin      = (*Plugin)(nil)
	_ framework.PreBindPlugin     = (*Plugin)(nil)
	_ framework.BindPlugin        = (*Plugin)(nil)
	_ framework.PostBindPlugin    = (*Plugin)(nil)
)

// New returns a plugin, which plans until the context ends.
func New(ctx context.Context, object runtime.Object, handle framework.Handle) (*Plugin, error) {
	args, err := decodeArgs(object)
	if err != nil {
		return nil, err
	}
	profile, ok := handle.(framework.Framework)
	if !ok {
		return nil, errors.New("the scheduler's handle cannot run its PreFilter plugins")
	}
	view, err := newView(profile)
	if err != nil {
		return nil, err
	}

	p := &Plugin{daemons: daemons{view}, binder: newBinder(profile.ClientSet())}
	planner := batch.New(batch.Config{
		MaxWait: args.MaxWait.Duration,
		Waiting: view.waiting,
		Gang:    func(pod *corev1.Pod) []*corev1.Pod { return p.unplaced(gangOf(pod)) },
		Plan:    view.plan,
		Release: p.release,
	})
	p.steering = &steering{profile: profile, planner: planner}
	p.gangs = &gangs{profile: profile, planner: planner, view: view, binder: p.binder}
	p.rounds = gang.New(gang.Config{Reject: p.reject, Retry: p.replan})
	go func() {
		if view.start(ctx) {
			planner.Run(ctx)
		}
	}()
	return p, nil
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// release lets a pod or a gang into the scheduling queue.
func (p *Plugin) release(ctx context.Context, pods []*corev1.Pod) {
	activate := func() { p.activate(ctx, pods...) }
	if name := gangOf(pods[0]); len(p.unplaced(name)) > 0 {
		p.rounds.Try(ctx, name, activate)
	} else {
		activate()
	}
}

// PreFilter turns down the members of a gang that cannot start, and steers other pods to their planned nodes.
func (p *Plugin) PreFilter(
	ctx context.Context, state fwk.CycleState, pod *corev1.Pod, _ []fwk.NodeInfo,
) (*framework.PreFilterResult, *fwk.Status) {
	if has(state, trialKey) {
		return nil, nil
	}
	if err := p.checkGang(pod); err != nil {
		state.Write(turnedDownKey, mark{})
		return nil, fwk.NewStatus(fwk.UnschedulableAndUnresolvable, err.Error())
	}
	node := p.steer(ctx, state, pod)
	if node == "" {
		return nil, nil
	}
	klog.FromContext(ctx).V(3).Info("Following the plan", "node", node)
	return &framework.PreFilterResult{NodeNames: sets.New(node)}, nil
}

// PreFilterExtensions returns nil, since the plugin keeps no state that pre-emption would have to update.
func (*Plugin) PreFilterExtensions() framework.PreFilterExtensions { return nil }

// PostFilter sees to a pod that found no node. It has to come before pre-emption, which it stops for a gang's member:
// pods would be evicted for a gang that may not fit even then.
func (p *Plugin) PostFilter(
	ctx context.Context, state fwk.CycleState, pod *corev1.Pod, statuses framework.NodeToStatusReader,
) (*framework.PostFilterResult, *fwk.Status) {
	p.steering.planner.Forget(pod)
	noNomination := framework.NewPostFilterResultWithNominatedNode("")
	switch {
	case has(state, turnedDownKey):
		return noNomination, fwk.NewStatus(fwk.UnschedulableAndUnresolvable)
	case gangOf(pod) != "":
		p.failGang(pod, statuses)
		return noNomination, fwk.NewStatus(fwk.UnschedulableAndUnresolvable)
	case has(state, steeredKey):
		// The planned node changed its answer within the cycle, and no other was looked at.
		p.activate(ctx, pod)
		return nil, fwk.NewStatus(fwk.UnschedulableAndUnresolvable)
	}
	return nil, fwk.NewStatus(fwk.Unschedulable)
}

// Reserve lets later plans count the pod as bound.
func (p *Plugin) Reserve(_ context.Context, _ fwk.CycleState, pod *corev1.Pod, node string) *fwk.Status {
	p.steering.planner.Assume(pod, node)
	return nil
}

// Unreserve undoes Reserve, and fails the pod's gang unless that is committed.
func (p *Plugin) Unreserve(_ context.Context, _ fwk.CycleState, pod *corev1.Pod, _ string) {
	p.steering.planner.Forget(pod)
	p.rounds.Leave(pod.UID)
}

// A mark is an entry of a cycle's state that has no content.
type mark struct{}

// The marks of a scheduling cycle.
const (
	trialKey      = Name + "/trial"      // it only tries a planned node out
	steeredKey    = Name + "/steered"    // it looks at no node but the planned one
	turnedDownKey = Name + "/turnedDown" // the pod's gang cannot start
	memberKey     = Name + "/member"     // the pod has joined its gang's round
)

func (mark) Clone() fwk.StateData { return mark{} }

func has(state fwk.CycleState, key fwk.StateKey) bool {
	_, err := state.Read(key)
	return err == nil
}
