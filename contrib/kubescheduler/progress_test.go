package main

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestProgress(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	t.Run("without plans", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(4, 8)...)
		r.AddPods(newPods("app", 4, 1)...)
		scheduler := r.start(unplanned)
		assert.Len(t, r.awaitBound("app", 4), 4, "the stock scores spread them")
		assert.Contains(t, scheduler.log(), "without a plan")
	})
	t.Run("with a plan that the filters refuse", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(3, 8)...)
		r.AddPods(slices.Concat(newPods("old", 1, 1, onNode("n0")), newPods("app", 4, 1))...)
		r.start(patient, withArgs("NodeAffinity", `{"addedAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
			{"nodeSelectorTerms": [{"matchExpressions":
			[{"key": "`+hostKey+`", "operator": "In", "values": ["n2"]}]}]}}}`))
		pods := r.awaitVerdicts("app", 4)
		assert.Equal(t, map[string]int{"n2": 4}, perNode(pods), "each is bound at its first attempt")
	})
	t.Run("behind a scheduling gate", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(3, 8)...)
		gated := func(pod *corev1.Pod) { pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "quota"}} }
		r.AddPods(slices.Concat(newPods("gated", 1, 1, gated), newPods("app", 1, 1))...)
		r.start(patient)
		inUse := r.awaitBound("app", 1)
		r.patch("/api/v1/namespaces/default/pods/gated-0", `{"spec": {"schedulingGates": null}}`)
		assert.Equal(t, inUse, r.awaitBound("gated", 1))
	})
	t.Run("under endless arrivals and restarts", func(t *testing.T) {
		r := r.sub(t)
		nodes := newNodes(20, 8)
		r.AddNodes(nodes...)
		arrivals := 0
		arrive := func() {
			r.AddPods(newPods(fmt.Sprint("app-", arrivals), 1, 0, requesting(50, 64))...)
			arrivals++
		}
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL} {
			scheduler := r.start()
			gang := fmt.Sprint("job-", arrivals, "-")
			r.AddPods(newGang(gang+"x", 5, 2)...)
			target := arrivals + 10
			r.Await("bindings while pods keep coming", func() bool {
				arrive()
				return bound(r.named("app")) >= target && bound(r.named(gang)) == 5
			})
			scheduler.stop(signal)
		}
		r.start()
		r.awaitBound("app", arrivals)
		assert.Empty(t, overfull(nodes, r.pods()))
	})

	// The server dies while a gang is bound, and other pods wait for the same room.
	nodes := newNodes(6, 8)
	r.AddNodes(nodes[:5]...)
	r.AddPods(newGang("job", 40, 1)...)
	scheduler := r.start(withRate(30))
	r.awaitBound("job", 1)
	r.AddPods(newPods("other", 4, 1)...)
	r.KillServer()
	time.Sleep(time.Second)
	r.StartServer()
	r.awaitBound("", 40)
	require.Equal(t, 40, bound(r.named("job")))
	r.AddNodes(nodes[5])
	r.AddPods(newPods("later", 4, 1)...)
	r.awaitBound("", 48)
	assert.Empty(t, overfull(nodes, r.pods()))
	require.True(t, scheduler.running())
}
