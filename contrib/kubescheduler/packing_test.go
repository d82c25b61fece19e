package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// mixedPods returns 595 pods of 85 applications. With rules, two in three of those have a hard one.
func mixedPods(rules bool) (pods []*corev1.Pod) {
	rng := rand.New(rand.NewPCG(1, 1))
	for app := range 85 {
		traits := []trait{requesting(250*(1+rng.Int64N(16)), 512*(1+rng.Int64N(32)))}
		if rules && app%3 == 0 {
			traits = append(traits, apart)
		}
		if rules && app%3 == 1 {
			traits = append(traits, spread(zoneKey, corev1.DoNotSchedule))
		}
		pods = append(pods, newPods(fmt.Sprint("app", app), 7, 0, traits...)...)
	}
	return pods
}

// newServices returns the replicas of services with the soft rules that Helm charts commonly have: anti-affinity by
// host, a spread over zones, both, or none but the default spread.
func newServices(rng *rand.Rand, count int) (services [][]*corev1.Pod) {
	overZones := spread(zoneKey, corev1.ScheduleAnyway)
	rules := [][]trait{{preferablyApart}, {overZones}, {preferablyApart, overZones}, nil}
	replicas := []int{1, 2, 2, 3, 3, 3, 4, 6, 10}
	for k := range count {
		size := requesting(100*(1+rng.Int64N(20)), 256*(1+rng.Int64N(32)))
		traits := append([]trait{size}, rules[k%len(rules)]...)
		services = append(services, newPods(fmt.Sprint("app", k), replicas[rng.IntN(len(replicas))], 0, traits...))
	}
	return services
}

// An outcome says how well a scheduler has packed and spread.
type outcome struct {
	nodes int

	// sharingHost counts the pods past the first of their service on a node, and zoneExcess the pods past an even
	// share in their service's fullest zone. Both count all services, whatever rules they have.
	sharingHost, zoneExcess int
}

func outcomeOf(nodes []*corev1.Node, pods []*corev1.Pod) outcome {
	zoneOf := map[string]string{}
	for _, node := range nodes {
		zoneOf[node.Name] = node.Labels[zoneKey]
	}
	services := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		services[pod.Labels["app"]] = append(services[pod.Labels["app"]], pod)
	}
	result := outcome{nodes: len(perNode(pods))}
	for _, replicas := range services {
		perZone := map[string]int{}
		for node, count := range perNode(replicas) {
			perZone[zoneOf[node]] += count
		}
		result.sharingHost += len(replicas) - len(perNode(replicas))
		result.zoneExcess += most(perZone) - (len(replicas)+2)/3
	}
	return result
}

// scheduleServices gives a scheduler some services on nodes of 16 cores, all at its start or one service at a time.
func (r *rig) scheduleServices(scheduler string, count int, backlog bool) outcome {
	nodes := newNodes(count/2, 16)
	services := newServices(rand.New(rand.NewPCG(2, 1)), count)
	r.AddNodes(nodes...)
	for _, replicas := range services {
		r.addReplicaSet(replicas)
	}
	pods := slices.Concat(services...)
	if backlog {
		r.AddPods(pods...)
	}
	r.startAny(scheduler, patient, withRate(5000))
	if !backlog {
		for _, replicas := range services {
			r.AddPods(replicas...)
			r.awaitBound(replicas[0].Labels["app"]+"-", len(replicas))
		}
	}
	r.awaitBound("", len(pods))
	require.Empty(r.tb, overfull(nodes, r.pods()))
	return outcomeOf(nodes, r.pods())
}

func TestPacksBetterThanMostAllocated(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, rules := range []bool{false, true} {
		used := map[string]int{}
		for _, scheduler := range []string{ours, mostAllocated} {
			t.Run(fmt.Sprintf("hard rules: %t/%s", rules, scheduler), func(t *testing.T) {
				r := r.sub(t)
				nodes := newNodes(120, 16)
				r.AddNodes(nodes...)
				r.AddPods(mixedPods(rules)...)
				r.startAny(scheduler, patient, withRate(5000))
				used[scheduler] = len(r.awaitBound("", 595))
				assert.Empty(t, overfull(nodes, r.pods()))
			})
		}
		t.Logf("nodes for 595 pods, hard rules %t: %v", rules, used)
		assert.Less(t, used[ours], used[mostAllocated])
	}

	t.Run("within a volume's zone", func(t *testing.T) { testPackingBesideAVolume(t, r.sub(t)) })

	outcomes := map[string]outcome{}
	for _, scheduler := range []string{ours, mostAllocated} {
		t.Run("services/"+scheduler, func(t *testing.T) {
			r := r.sub(t)
			outcomes[scheduler] = r.scheduleServices(scheduler, 60, true)
		})
	}
	t.Logf("services: %+v", outcomes)
	assert.Less(t, outcomes[ours].nodes, outcomes[mostAllocated].nodes)
	assert.LessOrEqual(t, outcomes[ours].sharingHost, outcomes[mostAllocated].sharingHost)
	assert.LessOrEqual(t, outcomes[ours].zoneExcess, outcomes[mostAllocated].zoneExcess)
}

// The pod fits n0 best, which is in the wrong zone. The stock scores would choose the empty n1.
func testPackingBesideAVolume(t *testing.T, r *rig) {
	t.Helper()
	r.AddNodes(newNodes(6, 8)...)
	r.create("/api/v1/persistentvolumes", `{metadata: {name: data}, spec: {capacity: {storage: 1Gi},
accessModes: [ReadWriteOnce], local: {path: /data}, nodeAffinity: {required:
{nodeSelectorTerms: [{matchExpressions: [{key: `+zoneKey+`, operator: In, values: [z1]}]}]}}}}`)
	r.create("/api/v1/namespaces/default/persistentvolumeclaims", `{
metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}},
spec: {volumeName: data, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	r.AddPods(slices.Concat(newPods("large", 1, 7, onNode("n0")), newPods("small", 1, 1, onNode("n4")))...)
	r.AddPods(newPods("db", 1, 1, mounting("data"))...)
	r.start(patient)
	assert.Equal(t, map[string]int{"n4": 1}, r.awaitBound("db", 1))
}
