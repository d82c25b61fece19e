package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
)

func newGang(name string, size int, cores int64, traits ...trait) []*corev1.Pod {
	pods := newPods(name, size, cores, traits...)
	for _, pod := range pods {
		pod.Labels[kubernetes.GangLabel] = name
		pod.Labels[kubernetes.GangSizeLabel] = strconv.Itoa(size)
	}
	return pods
}

// unplanned gives no plan the time to be made.
var unplanned = withArgs("Metasched", `{"maxWait": "0s"}`)

func TestGangsStartWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.create("/apis/scheduling.k8s.io/v1/priorityclasses", "{metadata: {name: high}, value: 1000}")

	t.Run("it waits for its last pod, and counts those that have succeeded", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(2, 4)...)
		gang := newGang("job", 4, 1)
		r.AddPods(gang[:3]...)
		r.start()
		r.awaitMessage("job", "its gang has fewer than 4 pods")
		assert.Zero(t, bound(r.awaitVerdicts("job", 3)))
		r.AddPods(gang[3])
		r.awaitBound("job", 4)

		for _, pod := range gang[:3] {
			r.patch("/api/v1/namespaces/default/pods/"+pod.Name+"/status", `{"status": {"phase": "Succeeded"}}`)
		}
		r.deletePod("job-3")
		gang[3].Name = "retry"
		r.AddPods(gang[3])
		r.awaitBound("retry", 1)
	})
	t.Run("a bad size is named", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(1, 4)...)
		gang := newGang("job", 1, 1)
		gang[0].Labels[kubernetes.GangSizeLabel] = "many"
		r.AddPods(gang...)
		r.start()
		r.awaitMessage("job", `gang-size of its gang is "many"`)
	})
	t.Run("one that does not fit holds no room and evicts nothing", func(t *testing.T) {
		r := r.sub(t)
		nodes := newNodes(3, 4)
		r.AddNodes(nodes[0])
		r.AddPods(slices.Concat(newPods("low", 1, 1, onNode("n0")), newGang("job", 8, 1, highPriority))...)
		r.start()
		r.awaitMessage("job", "a pod of its gang fits no node: Insufficient cpu")
		r.AddPods(newPods("other", 3, 1)...)
		r.awaitBound("other", 3)
		assert.Zero(t, bound(r.named("job")))
		assert.Len(t, r.named("low"), 1)

		r.AddNodes(nodes[1:]...)
		r.awaitBound("job", 8)
	})
	for name, planning := range map[string]change{"planned": patient, "unplanned": unplanned} {
		t.Run("of two that fit only singly one starts/"+name, func(t *testing.T) {
			r := r.sub(t)
			r.AddNodes(newNodes(3, 4)...)
			a, b := newGang("a", 10, 1), newGang("b", 10, 1)
			for i := range a {
				a[i].Name = fmt.Sprint("job-", i, "a") // so that the queue has them by turns
				b[i].Name = fmt.Sprint("job-", i, "b")
				r.AddPods(a[i], b[i])
			}
			r.start(planning)
			r.awaitBound("job", 10)
			started := map[string]int{}
			for _, pod := range r.awaitVerdicts("job", 20) {
				started[pod.Labels["app"]] += bound([]*corev1.Pod{pod})
			}
			assert.ElementsMatch(t, []int{0, 10}, []int{started["a"], started["b"]})
		})
	}
	t.Run("the older of two goes first", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(3, 4)...)
		r.AddPods(newGang("older", 10, 1)...)
		time.Sleep(time.Second)
		r.AddPods(newGang("newer", 10, 1)...) // the queue has these first, by their names
		r.start(patient)
		r.awaitBound("", 10)
		assert.Equal(t, 10, bound(r.named("older")))
	})
	t.Run("a binding that is refused stops all", func(t *testing.T) { testRefusedBinding(t, r.sub(t)) })
	t.Run("SIGTERM", func(t *testing.T) { testGangThroughSIGTERM(t, r.sub(t)) })
	t.Run("a leader that dies and restarts", func(t *testing.T) { testGangThroughChangeOfLeader(t, r.sub(t), false) })
	t.Run("a leader that has a standby", func(t *testing.T) { testGangThroughChangeOfLeader(t, r.sub(t), true) })
}

func testRefusedBinding(t *testing.T, r *rig) {
	t.Helper()
	const admission = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
	r.create(admission+"ies", `{metadata: {name: refuse}, spec: {
matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE],
resources: [pods/binding]}]},
validations: [{expression: "object.metadata.name != 'refused-2'", message: not this one}]}}`)
	r.create(admission+"ybindings", "{metadata: {name: refuse}, spec: {policyName: refuse, validationActions: [Deny]}}")
	r.AddNodes(newNodes(1, 4)...)
	r.AddPods(newGang("refused", 4, 1)...)
	r.Await("the policy", func() bool {
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "refused-2"}}
		binding.Target.Name = "n0"
		trial := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		return r.Admin.CoreV1().Pods("default").Bind(t.Context(), binding, trial) != nil
	})
	r.start()
	r.awaitMessage("refused", "not this one")
	assert.Zero(t, bound(r.awaitVerdicts("refused", 4)))

	require.NoError(t, r.Admin.RESTClient().Delete().AbsPath(admission+"ybindings").Do(t.Context()).Error())
	r.awaitBound("refused", 4)
}

// boundNow asks the API server, which is ahead of the rig's informer.
func (r *rig) boundNow() (count int) {
	for _, pod := range r.Pods() {
		count += bound([]*corev1.Pod{&pod})
	}
	return count
}

func testGangThroughSIGTERM(t *testing.T, r *rig) {
	t.Helper()
	r.AddNodes(newNodes(10, 32)...)
	r.AddPods(newGang("job", 300, 1)...)
	scheduler := r.start(withRate(150))
	r.awaitBound("job", 1)
	assert.Zero(t, scheduler.stop(syscall.SIGTERM))
	assert.Equal(t, 300, r.boundNow())
}

// The other pods come first in the next leader's queue, and would take the room that the gang still needs.
func testGangThroughChangeOfLeader(t *testing.T, r *rig, withStandby bool) {
	t.Helper()
	elected := func(c *configv1.KubeSchedulerConfiguration) {
		c.LeaderElection.LeaderElect = new(true)
		c.LeaderElection.LeaseDuration.Duration = 3 * time.Second
		c.LeaderElection.RenewDeadline.Duration = 2500 * time.Millisecond
		c.LeaderElection.RetryPeriod.Duration = 250 * time.Millisecond
	}
	// A scheduler ends when it loses its lease, as it does on a slow machine. The kubelet would start it again.
	var scheduler *process
	awaitBound := func(prefix string, count int) {
		r.Await("bindings", func() bool {
			if scheduler == nil || !scheduler.running() {
				scheduler = r.start(elected, withRate(40))
			}
			return bound(r.named(prefix)) >= count
		})
	}
	r.AddNodes(newNodes(5, 8)...)
	r.AddPods(newPods("first", 1, 0)...)
	awaitBound("first", 1)
	var standby *process
	if withStandby {
		standby = r.start(elected)
		r.Await("the standby", func() bool { return strings.Contains(standby.log(), "attempting to acquire") })
	}
	r.AddPods(newGang("job", 40, 1)...)
	awaitBound("job", 1)
	scheduler.stop(syscall.SIGKILL)
	scheduler = standby
	t.Log("members bound when the leader died:", r.boundNow()-1)

	r.AddPods(newPods("intruder", 5, 1)...)
	awaitBound("", 1+40)
	assert.Equal(t, 40, bound(r.named("job")))
}
