package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// Each case has to hold for the real kube-scheduler too, so that it asks for no more and no less than that gives.
func TestNoLessAvailableThanKubeScheduler(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.create("/apis/scheduling.k8s.io/v1/priorityclasses", "{metadata: {name: high}, value: 1000}")
	cases := []struct {
		name string
		test func(t *testing.T, r *rig, scheduler string)
	}{
		{"soft rules", testSoftRules},
		{"pods without requests", testPodsWithoutRequests},
		{"PreferNoSchedule", testPreferNoSchedule},
		{"volumes and devices", testVolumesAndDevices},
		{"pre-emption", testPreemption},
		{"oldest first", testOldestFirst},
	}
	for _, c := range cases {
		for _, scheduler := range []string{ours, leastAllocated} {
			t.Run(c.name+"/"+scheduler, func(t *testing.T) { c.test(t, r.sub(t), scheduler) })
		}
	}
}

func testSoftRules(t *testing.T, r *rig, scheduler string) {
	t.Helper()
	r.AddNodes(newNodes(6, 64)...)
	plain := newPods("plain", 3, 1)
	r.addReplicaSet(plain)
	r.AddPods(plain...)
	r.AddPods(newPods("apart", 6, 1, preferablyApart)...)
	r.AddPods(newPods("spread", 6, 1, spread(hostKey, corev1.ScheduleAnyway))...)
	r.AddPods(newPods("choosy", 3, 1, preferring(hostKey, "n4"))...)
	r.startAny(scheduler, patient)

	assert.Len(t, r.awaitBound("plain", 3), 3, "replicas with no rule")
	assert.Len(t, r.awaitBound("apart", 6), 6, "soft anti-affinity")
	assert.Len(t, r.awaitBound("spread", 6), 6, "ScheduleAnyway")
	assert.Equal(t, map[string]int{"n4": 3}, r.awaitBound("choosy", 3), "preferred node affinity")
}

func testPodsWithoutRequests(t *testing.T, r *rig, scheduler string) {
	t.Helper()
	r.AddNodes(newNodes(6, 2)...)
	r.AddPods(newPods("free", 90, 0, withoutRequests)...)
	r.startAny(scheduler, patient)
	assert.LessOrEqual(t, most(r.awaitBound("free", 90)), 20, "at 100m each, 20 fill a node")
}

func testPreferNoSchedule(t *testing.T, r *rig, scheduler string) {
	t.Helper()
	nodes := newNodes(3, 8)
	nodes[0].Spec.Taints = []corev1.Taint{
		{Key: "DeletionCandidateOfClusterAutoscaler", Effect: corev1.TaintEffectPreferNoSchedule},
	}
	r.AddNodes(nodes...)
	r.AddPods(newPods("old", 1, 1, onNode("n0"))...)
	r.AddPods(newPods("new", 4, 1)...)
	r.startAny(scheduler, patient)
	assert.NotContains(t, r.awaitBound("new", 4), "n0")
}

// The names differ between the schedulers, since nothing here would lift the finalizers of these objects.
func testVolumesAndDevices(t *testing.T, r *rig, scheduler string) {
	t.Helper()
	name := map[string]string{ours: "a", leastAllocated: "b"}[scheduler]
	r.AddNodes(newNodes(4, 8)...)
	r.create("/apis/storage.k8s.io/v1/storageclasses", fmt.Sprintf(`{metadata: {name: %s},
provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}`, name))
	r.create("/api/v1/persistentvolumes", fmt.Sprintf(`{metadata: {name: %s}, spec: {storageClassName: %[1]s,
capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /data}, nodeAffinity: {required:
{nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [n2]}]}]}}}}`, name, hostKey))
	r.patch("/api/v1/persistentvolumes/"+name+"/status", `{"status": {"phase": "Available"}}`)
	r.create("/api/v1/namespaces/default/persistentvolumeclaims", fmt.Sprintf(`{metadata: {name: %s}, spec:
{storageClassName: %[1]s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, name))

	const devices = "/apis/resource.k8s.io/v1"
	r.create(devices+"/deviceclasses", fmt.Sprintf("{metadata: {name: %s}, spec: {}}", name))
	r.create(devices+"/resourceslices", fmt.Sprintf(`{metadata: {name: %s}, spec: {driver: example.com, nodeName: n3,
pool: {name: %[1]s, resourceSliceCount: 1}, devices: [{name: card}]}}`, name))
	r.create(devices+"/namespaces/default/resourceclaims", fmt.Sprintf(`{metadata: {name: %s},
spec: {devices: {requests: [{name: card, exactly: {deviceClassName: %[1]s}}]}}}`, name))
	claiming := func(pod *corev1.Pod) {
		pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "card", ResourceClaimName: &name}}
	}

	r.AddPods(slices.Concat(newPods("mounts", 1, 1, mounting(name)), newPods("claims", 1, 1, claiming))...)
	r.startAny(scheduler, patient)

	// The scheduler chooses the volume, and the test does the rest of the volume controller's work.
	r.Await("a choice of volume", func() bool {
		volume, err := r.Admin.CoreV1().PersistentVolumes().Get(t.Context(), name, metav1.GetOptions{})
		require.NoError(t, err)
		return volume.Spec.ClaimRef != nil
	})
	r.patch("/api/v1/namespaces/default/persistentvolumeclaims/"+name, fmt.Sprintf(
		`{"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}, "spec": {"volumeName": %q}}`, name))
	assert.Equal(t, map[string]int{"n2": 1}, r.awaitBound("mounts", 1))
	assert.Equal(t, map[string]int{"n3": 1}, r.awaitBound("claims", 1))
}

func highPriority(pod *corev1.Pod) { pod.Spec.PriorityClassName = "high" }

func testPreemption(t *testing.T, r *rig, scheduler string) {
	t.Helper()
	r.AddNodes(newNodes(1, 4)...)
	r.AddPods(newPods("low", 2, 2, onNode("n0"))...)
	r.AddPods(newPods("high", 1, 2, highPriority)...)
	r.startAny(scheduler, patient)
	r.awaitBound("high", 1)
	assert.Len(t, r.named("low"), 1)
}

func testOldestFirst(t *testing.T, r *rig, scheduler string) {
	t.Helper()
	r.AddNodes(newNodes(1, 4)...)
	r.AddPods(newPods("running", 1, 4, onNode("n0"))...)
	r.AddPods(newPods("large", 1, 4)...)
	r.startAny(scheduler, patient)
	r.awaitVerdicts("large", 1)
	time.Sleep(time.Second) // pods have their age in seconds, and the queue has its backoff in seconds
	r.AddPods(newPods("small", 4, 1)...)
	r.awaitVerdicts("small", 4)

	r.deletePod("running-0")
	r.Await("the room to be taken", func() bool { return bound(r.named("large"))+bound(r.named("small")) > 0 })
	assert.Equal(t, 1, bound(r.named("large")))
}

func TestRoomIsLeftForDaemons(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	asDefault := func(c *configv1.KubeSchedulerConfiguration) {
		c.Profiles[0].SchedulerName = new(corev1.DefaultSchedulerName)
	}

	// More pods wait than fit, so the last have no plan. kube-scheduler binds the daemons.
	for _, meanwhile := range []bool{true, false} {
		t.Run(fmt.Sprint("bound meanwhile: ", meanwhile), func(t *testing.T) {
			r := r.sub(t)
			nodes := newNodes(40, 4)
			r.AddNodes(nodes...)
			r.AddPods(slices.Concat(newPods("app", 140, 1), newDaemons(nodes, 1))...)
			r.start(patient)
			if !meanwhile {
				r.awaitVerdicts("app", 140)
			}
			r.startStock(leastAllocated, asDefault)
			r.awaitVerdicts("", 180)
			assert.Equal(t, 40, bound(r.named("daemon")))
			assert.Equal(t, 120, bound(r.named("app")))
			assert.Empty(t, overfull(nodes, r.pods()))
		})
	}
	t.Run("before their pods exist", func(t *testing.T) {
		r := r.sub(t)
		r.AddNodes(newNodes(4, 4)...)
		r.create("/apis/apps/v1/namespaces/default/daemonsets", `{metadata: {name: logs}, spec: {
selector: {matchLabels: {app: logs}}, template: {metadata: {labels: {app: logs}},
spec: {containers: [{name: main, image: none, resources: {requests: {cpu: 1}}}]}}}}`)
		r.AddPods(newPods("app", 8, 1)...)
		r.start(patient)
		assert.Equal(t, 3, most(r.awaitBound("app", 8)))
	})
	t.Run("but not for one that cannot fit", func(t *testing.T) {
		r := r.sub(t)
		nodes := newNodes(1, 4)
		r.AddNodes(nodes...)
		r.AddPods(slices.Concat(newDaemons(nodes, 5), newPods("app", 4, 1))...)
		r.start(patient)
		r.awaitBound("app", 4)
	})
	t.Run("and they keep no node in use", func(t *testing.T) {
		r := r.sub(t)
		nodes := newNodes(8, 8)
		r.AddNodes(nodes...)
		for j, daemon := range newDaemons(nodes, 1) {
			daemon.Spec.NodeName = nodes[j].Name
			apart(daemon)
			r.AddPods(daemon)
		}
		r.AddPods(slices.Concat(newPods("old", 1, 1, onNode("n5")), newPods("app", 6, 1))...)
		r.start(patient)
		assert.Equal(t, map[string]int{"n5": 6}, r.awaitBound("app", 6))
	})
}
