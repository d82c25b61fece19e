package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/internal/connect"
	"github.com/metasched/metasched/contrib/kubernetes/internal/scheduler"
	"github.com/metasched/metasched/contrib/kubernetes/internal/testcluster"
)

// A rig is a cluster in which the scheduler has just the rights of its manifest.
type rig struct {
	*testcluster.Cluster
	tb         testing.TB
	kubeconfig string
}

func newRig(tb testing.TB) rig {
	tb.Helper()
	c := testcluster.Start(tb)
	return rig{c, tb, c.Deploy("../../deploy/scheduler.yaml")}
}

// A network stands between the scheduler and the API server.
type network func(request *http.Request, server http.RoundTripper) (*http.Response, error)

type transport struct {
	network network
	server  http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.network(request, t.server)
}

func (r rig) config(between network) scheduler.Config {
	server := r.Config(r.kubeconfig)
	if between != nil {
		server.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{between, next} })
	}
	client, err := connect.Client(server)
	require.NoError(r.tb, err)
	return scheduler.Config{Client: client, Log: slog.New(slog.DiscardHandler), Name: "metasched", Time: 2 * time.Second, Workers: 2, Quiet: 100 * time.Millisecond}
}

// start runs a scheduler until stop is called, or the test ends.
func (r rig) start(config scheduler.Config, elect bool) (stop func()) {
	ctx, cancel := context.WithCancel(r.tb.Context())
	var group sync.WaitGroup
	group.Go(func() {
		if elect {
			assert.NoError(r.tb, scheduler.Lead(ctx, config, "kube-system", 2*time.Second))
		} else {
			assert.NoError(r.tb, scheduler.Run(ctx, config))
		}
	})
	stop = func() { cancel(); group.Wait() }
	r.tb.Cleanup(stop)
	return stop
}

// bound waits until a pod has a node, and returns that.
func (r rig) bound(name string) (node string) {
	r.Await(name+" to be bound", func() bool { node = r.Pods()[name].Spec.NodeName; return node != "" })
	return node
}

// waits waits until a pod's condition has some words.
func (r rig) waits(name, words string) {
	r.Await(fmt.Sprintf("%s to wait for %q", name, words), func() bool {
		pod := r.Pods()[name]
		require.Empty(r.tb, pod.Spec.NodeName, name)
		c := pod.Status.Conditions
		return len(c) == 1 && c[0].Type == corev1.PodScheduled && c[0].Status == corev1.ConditionFalse && strings.Contains(c[0].Message, words)
	})
}

func (r rig) remove(pod string) {
	assert.NoError(r.tb, r.Admin.CoreV1().Pods("default").Delete(r.tb.Context(), pod, metav1.DeleteOptions{}))
}

func isBinding(request *http.Request, pod string) bool {
	return strings.HasSuffix(request.URL.Path, pod+"/binding")
}

func gangPod(name, size string) *corev1.Pod {
	pod := testcluster.Pod(name, 2)
	pod.Labels[kubernetes.GangLabel], pod.Labels[kubernetes.GangSizeLabel] = "g", size
	return pod
}

func TestPodsAreBoundOrToldWhy(t *testing.T) {
	r := newRig(t)
	r.AddNodes(testcluster.Node("a", "1", 4), testcluster.Node("b", "2", 4))
	foreign, gated, volume := testcluster.Pod("foreign", 1), testcluster.Pod("gated", 0), testcluster.Pod("volume", 1)
	foreign.Spec.SchedulerName, gated.Spec.SchedulingGates = "other", []corev1.PodSchedulingGate{{Name: "wait"}}
	volume.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "x"}}}}
	r.AddPods(testcluster.Pod("one", 1), testcluster.Pod("three", 3), testcluster.Pod("large", 5), foreign, gated, volume, gangPod("g0", "3"))
	r.start(r.config(nil), true)

	assert.Equal(t, r.bound("one"), r.bound("three"))
	r.waits("large", "0 of 2 nodes fit: 2 lack cpu")
	r.waits("volume", `its volume "data"`)
	r.waits("g0", "only 1 of the 3")
	r.Await("an event", func() bool {
		events, err := r.Admin.CoreV1().Events("default").List(t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.name=large,reason=FailedScheduling"})
		return err == nil && len(events.Items) == 1
	})
	r.AddPods(gangPod("g1", "3"), gangPod("g2", "3"))
	r.waits("g2", "the gang default/g")

	r.remove("three")
	r.bound("g0")
	r.AddNodes(testcluster.Node("c", "1", 5))
	assert.Equal(t, "c", r.bound("large"))

	ungated := r.Pods()["gated"]
	assert.Empty(t, ungated.Spec.NodeName+r.Pods()["foreign"].Spec.NodeName)
	ungated.Spec.SchedulingGates = nil
	_, err := r.Admin.CoreV1().Pods("default").Update(t.Context(), &ungated, metav1.UpdateOptions{})
	require.NoError(t, err)
	r.bound("gated")
}

// A heldBody gives nothing while its lock is held.
type heldBody struct {
	io.ReadCloser
	hold *sync.RWMutex
}

func (b heldBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.hold.RLock()
	defer b.hold.RUnlock()
	return n, err
}

// The scheduler hears of new nodes, and so plans again, but not yet of its own binding.
func TestABindingOnItsWayKeepsItsRoom(t *testing.T) {
	r := newRig(t)
	r.AddPods(testcluster.Pod("first", 3), testcluster.Pod("second", 3))
	var hold sync.RWMutex
	var plans, bindings atomic.Int64
	config := r.config(func(request *http.Request, server http.RoundTripper) (*http.Response, error) {
		response, err := server.RoundTrip(request)
		if isBinding(request, "") {
			bindings.Add(1)
		} else if err == nil && request.URL.Path == "/api/v1/pods" {
			response.Body = heldBody{response.Body, &hold}
		}
		return response, err
	})
	config.Planned = func() { plans.Add(1) }
	r.start(config, false)
	r.waits("second", "0 of 0")

	hold.Lock()
	r.AddNodes(testcluster.Node("a", "1", 4))
	r.Await("a binding", func() bool { return bindings.Load() == 1 })
	for k := range 2 {
		before := plans.Load()
		r.AddNodes(testcluster.Node(fmt.Sprint("tiny", k), "1", 1))
		r.Await("another plan", func() bool { return plans.Load() > before })
	}
	hold.Unlock()
	assert.EqualValues(t, 1, bindings.Load())
}

func TestFailedBindingsOverfillNothing(t *testing.T) {
	r := newRig(t)
	r.AddNodes(testcluster.Node("a", "1", 4), testcluster.Node("b", "1", 4))
	var refusals, lost atomic.Int64
	r.start(r.config(func(request *http.Request, server http.RoundTripper) (*http.Response, error) {
		switch {
		case isBinding(request, "g1") && refusals.Add(1) <= 2:
			assert.Empty(t, r.Pods()["g0"].Spec.NodeName, "a gang is not bound in part")
			return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody, Request: request}, nil
		case isBinding(request, "late") && lost.Add(1) == 1: // it takes effect a second after the connection has broken
			time.AfterFunc(time.Second, func() {
				binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "late"}, Target: corev1.ObjectReference{Name: "a"}}
				assert.NoError(t, r.Admin.CoreV1().Pods("default").Bind(t.Context(), binding, metav1.CreateOptions{}))
			})
			return nil, errors.New("the connection broke")
		}
		return server.RoundTrip(request)
	}), false)

	late := testcluster.Pod("late", 4)
	late.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "a"}
	r.AddPods(late)
	r.Await("its binding", func() bool { return lost.Load() > 0 })
	rival := late.DeepCopy()
	rival.Name = "rival"
	r.AddPods(rival, gangPod("g0", "2"), gangPod("g1", "2"))
	assert.Equal(t, [3]string{"a", "b", "b"}, [3]string{r.bound("late"), r.bound("g0"), r.bound("g1")})
	r.waits("rival", "lack cpu")
}

func TestAPodOrANodeMayGoDuringAPlan(t *testing.T) {
	r := newRig(t)
	r.AddNodes(testcluster.Node("a", "1", 2), testcluster.Node("b", "1", 3), testcluster.Node("c", "1", 1))
	r.AddPods(testcluster.Pod("gone", 1), testcluster.Pod("reborn", 2), testcluster.Pod("orphan", 3))
	config := r.config(nil)
	config.Planned = sync.OnceFunc(func() {
		r.remove("gone")
		r.remove("reborn")
		r.AddPods(testcluster.Pod("reborn", 9))
		assert.NoError(t, r.Admin.CoreV1().Nodes().Delete(t.Context(), "b", metav1.DeleteOptions{}))
		time.Sleep(time.Second) // for the news to arrive
	})
	r.start(config, false)
	r.waits("reborn", "lack cpu")
	r.waits("orphan", "0 of 2")
	r.AddNodes(testcluster.Node("d", "1", 3))
	assert.Equal(t, "d", r.bound("orphan"))
}

func TestOneLeadsAndRestartsAreSurvived(t *testing.T) {
	r := newRig(t)
	for j := range 20 {
		r.AddNodes(testcluster.Node(fmt.Sprint("n", j), "1", 10))
	}
	batch := func(name string, count int) {
		for k := range count {
			r.AddPods(testcluster.Pod(fmt.Sprint(name, k), 1))
		}
	}
	var standby atomic.Int64
	stop := r.start(r.config(nil), true)
	batch("a", 1)
	r.bound("a0")
	second := r.config(nil)
	second.Planned = func() { standby.Add(1) }
	r.start(second, true)
	batch("b", 59)
	r.bound("b58")
	assert.Zero(t, standby.Load())

	batch("c", 60)
	stop()
	batch("d", 40)
	r.bound("d0")
	r.KillServer()
	r.StartServer()
	batch("e", 50)
	load := map[string]int{}
	r.Await("a full cluster", func() bool {
		clear(load)
		for _, pod := range r.Pods() {
			load[pod.Spec.NodeName]++
		}
		return load[""] <= 10
	})
	for _, count := range load {
		assert.Equal(t, 10, count)
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	r := newRig(t)
	r.AddNodes(testcluster.Node("a", "1", 4))
	r.AddPods(testcluster.Pod("fits", 1), testcluster.Pod("large", 5))
	config := r.config(func(request *http.Request, server http.RoundTripper) (*http.Response, error) {
		assert.Equal(t, http.MethodGet, request.Method)
		return server.RoundTrip(request)
	})
	var log strings.Builder
	planned := make(chan struct{}, 10)
	config.DryRun, config.Log, config.Planned = true, slog.New(slog.NewTextHandler(&log, nil)), func() { planned <- struct{}{} }
	stop := r.start(config, false)
	<-planned
	stop()
	assert.Contains(t, log.String(), `msg="would bind" pod=default/fits node=a`)
	assert.Contains(t, log.String(), `pod=default/large reason="0 of 1 nodes fit: 1 lack cpu"`)
}
