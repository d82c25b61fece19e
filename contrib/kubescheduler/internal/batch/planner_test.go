package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const maxWait = 5 * time.Second

// A bench runs a planner in a bubble of [synctest], and records what it releases.
type bench struct {
	*Planner

	mu       sync.Mutex
	released []string
	at       map[string]time.Time
	gone     map[string]bool
}

type planFunc = func(context.Context, Request) (map[types.UID]string, error)

func newBench(t *testing.T, plan planFunc) *bench {
	t.Helper()
	b := &bench{at: map[string]time.Time{}, gone: map[string]bool{}}
	b.Planner = New(Config{
		MaxWait: maxWait,
		Plan:    plan,
		Gang:    func(*corev1.Pod) []*corev1.Pod { return nil },
		Waiting: func(pod *corev1.Pod) bool {
			b.mu.Lock()
			defer b.mu.Unlock()
			return !b.gone[pod.Name]
		},
		Release: func(_ context.Context, pods []*corev1.Pod) {
			assert.False(t, b.Hold(pods[0]), "the queue asks again when a pod is released")
			b.mu.Lock()
			defer b.mu.Unlock()
			b.released = append(b.released, pods[0].Name)
			b.at[pods[0].Name] = time.Now()
		},
	})
	go b.Run(t.Context())
	return b
}

// settle lets every pod's time run out.
func settle() {
	time.Sleep(2 * maxWait)
	synctest.Wait()
}

func newPod(name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: metav1.Now()}}
}

// ownNodes takes its full time, and gives each pod a node of the same name.
func ownNodes(_ context.Context, request Request) (map[types.UID]string, error) {
	time.Sleep(request.Time)
	nodes := map[types.UID]string{}
	for _, pod := range request.Pods {
		nodes[pod.UID] = pod.Name
	}
	return nodes, nil
}

func anyNode(string) bool { return true }

func TestNoPodIsHeldPastItsTimeUnderEndlessArrivals(t *testing.T) {
	for name, plan := range map[string]planFunc{
		"works":  ownNodes,
		"fails":  func(context.Context, Request) (map[types.UID]string, error) { return nil, errors.New("no plan") },
		"panics": func(context.Context, Request) (map[types.UID]string, error) { panic("a bug") },
		"hangs": func(context.Context, Request) (map[types.UID]string, error) {
			time.Sleep(time.Hour)
			return nil, nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBench(t, plan)
				var pods []*corev1.Pod
				for i := range 3000 {
					pods = append(pods, newPod(fmt.Sprint(i)))
					require.True(t, b.Hold(pods[i]))
					time.Sleep(10 * time.Millisecond)
				}
				time.Sleep(2 * time.Hour)
				synctest.Wait()
				require.Len(t, b.released, len(pods))
				for _, pod := range pods {
					require.LessOrEqual(t, b.at[pod.Name].Sub(pod.CreationTimestamp.Time), maxWait)
					require.Equal(t, name == "works", b.Choose(pod, anyNode) == pod.Name)
				}
			})
		})
	}
}

func TestPodsAreReleasedByPriorityAndThenByAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := newPod("old")
		time.Sleep(time.Second)
		urgent := newPod("urgent")
		urgent.Spec.Priority = new(int32(1))
		b := newBench(t, ownNodes)
		for _, pod := range []*corev1.Pod{newPod("young"), old, urgent} {
			b.Hold(pod)
		}
		settle()
		assert.Equal(t, []string{"urgent", "old", "young"}, b.released)
	})
}

func TestALaterPlanCountsPlannedAndAssumedPods(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var taken map[types.UID]string
		b := newBench(t, func(ctx context.Context, request Request) (map[types.UID]string, error) {
			taken = maps.Clone(request.Taken)
			return ownNodes(ctx, request)
		})
		for _, name := range []string{"planned", "assumed", "refused", "failed", "bound"} {
			b.Hold(newPod(name))
		}
		settle()
		b.Assume(newPod("assumed"), "elsewhere")
		assert.Empty(t, b.Choose(newPod("refused"), func(string) bool { return false }))
		b.Forget(newPod("failed"))
		b.gone["bound"] = true

		b.Hold(newPod("later"))
		settle()
		assert.Equal(t, map[types.UID]string{"planned": "planned", "assumed": "elsewhere"}, taken)
		assert.NotContains(t, b.entries, types.UID("bound"))
	})
}

func TestReplicasWithAHardSpreadExchangeNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, ownNodes)
		first, second, stranger := newPod("a"), newPod("b"), newPod("c")
		spread := []corev1.TopologySpreadConstraint{{TopologyKey: "zone", WhenUnsatisfiable: corev1.DoNotSchedule}}
		first.Spec.TopologySpreadConstraints = spread
		second.Spec.TopologySpreadConstraints = spread
		for _, pod := range []*corev1.Pod{stranger, first, second} {
			b.Hold(pod)
		}
		settle()
		assert.Equal(t, "b", b.Choose(first, func(node string) bool { return node != "a" }))
		assert.Equal(t, "a", b.Choose(second, anyNode))
		assert.Equal(t, "c", b.Choose(stranger, anyNode))
	})
}
