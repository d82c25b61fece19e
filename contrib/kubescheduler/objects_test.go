package main

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
)

const (
	hostKey = corev1.LabelHostname
	zoneKey = corev1.LabelTopologyZone
)

// newNodes returns the nodes n0, n1, …, in three zones by turns.
func newNodes(count int, cores int64) []*corev1.Node {
	nodes := make([]*corev1.Node, count)
	for j := range nodes {
		nodes[j] = clustertest.Node(fmt.Sprint("n", j), "", cores)
		nodes[j].Labels[zoneKey] = fmt.Sprint("z", j%3)
		nodes[j].Status.Allocatable[corev1.ResourceMemory] = *resource.NewQuantity(cores*4<<30, resource.BinarySI)
	}
	return nodes
}

// A trait alters a new pod.
type trait func(*corev1.Pod)

// newPods returns the pods app-0, app-1, ….
func newPods(app string, count int, cores int64, traits ...trait) []*corev1.Pod {
	pods := make([]*corev1.Pod, count)
	for i := range pods {
		pods[i] = clustertest.Pod(fmt.Sprint(app, "-", i), cores)
		pods[i].Labels["app"] = app
		pods[i].Spec.Affinity = &corev1.Affinity{}
		for _, trait := range traits {
			trait(pods[i])
		}
	}
	return pods
}

func sameApp(pod *corev1.Pod) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": pod.Labels["app"]}}
}

func requesting(milliCPU, mebibytes int64) trait {
	return func(pod *corev1.Pod) {
		pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(milliCPU, resource.DecimalSI),
			corev1.ResourceMemory: *resource.NewQuantity(mebibytes<<20, resource.BinarySI),
		}
	}
}

func withoutRequests(pod *corev1.Pod) { pod.Spec.Containers[0].Resources.Requests = nil }

func onNode(name string) trait {
	return func(pod *corev1.Pod) { pod.Spec.NodeName = name }
}

func mounting(claim string) trait {
	return func(pod *corev1.Pod) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "data"}}
		pod.Spec.Volumes[0].PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}
	}
}

func apart(pod *corev1.Pod) {
	term := corev1.PodAffinityTerm{TopologyKey: hostKey, LabelSelector: sameApp(pod)}
	pod.Spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term},
	}
}

func preferablyApart(pod *corev1.Pod) {
	term := corev1.PodAffinityTerm{TopologyKey: hostKey, LabelSelector: sameApp(pod)}
	pod.Spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: term},
		},
	}
}

func spread(key string, action corev1.UnsatisfiableConstraintAction) trait {
	return func(pod *corev1.Pod) {
		pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			TopologyKey: key, MaxSkew: 1, WhenUnsatisfiable: action, LabelSelector: sameApp(pod),
		})
	}
}

func oneOf(key, value string) []corev1.NodeSelectorRequirement {
	return []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}}
}

func preferring(key, value string) trait {
	return func(pod *corev1.Pod) {
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
				{Weight: 100, Preference: corev1.NodeSelectorTerm{MatchExpressions: oneOf(key, value)}},
			},
		}
	}
}

// newDaemons returns the pods that a DaemonSet makes for some nodes. They wait for the default scheduler.
func newDaemons(nodes []*corev1.Node, cores int64) []*corev1.Pod {
	pods := newPods("daemon", len(nodes), cores)
	for j, pod := range pods {
		pod.Spec.SchedulerName = corev1.DefaultSchedulerName
		pod.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "daemon", UID: "daemon", Controller: new(true)},
		}
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: oneOf("metadata.name", nodes[j].Name)}},
			},
		}
	}
	return pods
}

// perNode counts the bound pods.
func perNode(pods []*corev1.Pod) map[string]int {
	counts := map[string]int{}
	for _, pod := range pods {
		counts[pod.Spec.NodeName]++
	}
	delete(counts, "")
	return counts
}

func bound(pods []*corev1.Pod) (count int) {
	for _, onNode := range perNode(pods) {
		count += onNode
	}
	return count
}

func most(counts map[string]int) int { return slices.Max(slices.Collect(maps.Values(counts))) }

// overfull lists the nodes whose pods ask for more of a resource than they have.
func overfull(nodes []*corev1.Node, pods []*corev1.Pod) (names []string) {
	for _, node := range nodes {
		for name, room := range node.Status.Allocatable {
			left := room.MilliValue()
			for _, pod := range pods {
				if pod.Spec.NodeName == node.Name {
					left -= new(pod.Spec.Containers[0].Resources.Requests[name]).MilliValue()
				}
			}
			if left < 0 {
				names = append(names, node.Name)
			}
		}
	}
	return names
}
