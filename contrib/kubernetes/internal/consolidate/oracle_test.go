package consolidate_test

import (
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
)

// A world is a cluster's pods and nodes, with the scheduler's filters written plainly from the API's reference. It
// shares no code with the product.
type world struct {
	nodes    map[string]*corev1.Node
	pods     []*corev1.Pod
	where    map[*corev1.Pod]string
	cordoned []string
}

func newWorld(c kubernetes.Cluster) *world {
	w := &world{nodes: map[string]*corev1.Node{}, pods: c.Pods, where: map[*corev1.Pod]string{}}
	for _, node := range c.Nodes {
		w.nodes[node.Name] = node
	}
	for _, pod := range c.Pods {
		w.where[pod] = pod.Spec.NodeName
	}
	return w
}

// selects reads only the label that generated selectors use.
func selects(s *metav1.LabelSelector, pod *corev1.Pod) bool {
	return s.MatchLabels["app"] == pod.Labels["app"]
}

// near counts the other pods that pass a test and are in a node's domain.
func (w *world) near(pod *corev1.Pod, node, key string, test func(*corev1.Pod) bool) (count int) {
	for _, other := range w.pods {
		at := w.where[other]
		if other != pod && at != "" && w.nodes[at].Labels[key] == w.nodes[node].Labels[key] && test(other) {
			count++
		}
	}
	return count
}

func selectedBy(s *metav1.LabelSelector) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool { return selects(s, pod) }
}

func (w *world) feasible(pod *corev1.Pod) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.nodes)), func(node string) bool {
		return !w.admits(pod, node) || !w.hasRoom(pod, node) || !w.keepsAffinity(pod, node) || !w.keepsSpread(pod, node)
	})
}

func matchesSelector(pod *corev1.Pod, node *corev1.Node) bool {
	return len(pod.Spec.NodeSelector) == 0 || pod.Spec.NodeSelector["disk"] == node.Labels["disk"]
}

func (w *world) tolerates(pod *corev1.Pod, node string) bool {
	for _, taint := range w.nodes[node].Spec.Taints {
		tolerated := slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
		if taint.Effect == corev1.TaintEffectNoSchedule && !tolerated {
			return false
		}
	}
	return !slices.Contains(w.cordoned, node)
}

func (w *world) admits(pod *corev1.Pod, node string) bool {
	return w.tolerates(pod, node) && matchesSelector(pod, w.nodes[node])
}

func (w *world) hasRoom(pod *corev1.Pod, node string) bool {
	free := w.nodes[node].Status.Allocatable
	cpu, memory, pods := free.Cpu().MilliValue(), free.Memory().Value(), free.Pods().Value()
	for _, other := range w.pods {
		if other != pod && w.where[other] != node {
			continue
		}
		container := &other.Spec.Containers[0]
		if other != pod && len(container.Ports) > 0 && len(pod.Spec.Containers[0].Ports) > 0 { // there is one port
			return false
		}
		cpu -= container.Resources.Requests.Cpu().MilliValue()
		memory -= container.Resources.Requests.Memory().Value()
		pods--
	}
	asksForNothing := len(pod.Spec.Containers[0].Resources.Requests) == 0 // so it fits even an overfull node
	return pods >= 0 && (asksForNothing || min(cpu, memory) >= 0)
}

func (w *world) keepsAffinity(pod *corev1.Pod, node string) bool {
	for _, term := range pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		if w.near(pod, node, term.TopologyKey, selectedBy(term.LabelSelector)) > 0 {
			return false
		}
	}
	for _, other := range w.pods {
		for _, term := range other.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			isOther := func(p *corev1.Pod) bool { return p == other }
			if selects(term.LabelSelector, pod) && w.near(pod, node, term.TopologyKey, isOther) > 0 {
				return false
			}
		}
	}
	for _, term := range pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		test := selectedBy(term.LabelSelector)
		isFirst := test(pod) && w.near(pod, node, "a label that no node has", test) == 0
		if !isFirst && w.near(pod, node, term.TopologyKey, test) == 0 {
			return false
		}
	}
	return true
}

func (w *world) keepsSpread(pod *corev1.Pod, node string) bool {
	for _, c := range pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.ScheduleAnyway {
			continue
		}
		counted := func(name string) bool {
			return matchesSelector(pod, w.nodes[name]) && (c.NodeTaintsPolicy == nil || w.tolerates(pod, name))
		}
		test := func(other *corev1.Pod) bool { return selects(c.LabelSelector, other) && counted(w.where[other]) }
		fewest := math.MaxInt32
		for name := range w.nodes {
			if counted(name) {
				fewest = min(fewest, w.near(pod, name, c.TopologyKey, test))
			}
		}
		if w.near(pod, node, c.TopologyKey, test)+1-fewest > int(c.MaxSkew) {
			return false
		}
	}
	return true
}

// schedule binds pods until none finds a node, and returns the rest.
func (w *world) schedule(queue []*corev1.Pod, choose func(pod *corev1.Pod, nodes []string) string) []*corev1.Pod {
	for before := -1; before != len(queue); {
		before = len(queue)
		queue = slices.DeleteFunc(queue, func(pod *corev1.Pod) bool {
			if nodes := w.feasible(pod); len(nodes) > 0 {
				w.where[pod] = choose(pod, nodes)
			}
			return w.where[pod] != ""
		})
	}
	return queue
}

// discomfort counts, for each workload and preference, how often its bound pods go against it.
func (w *world) discomfort() map[string]int {
	counts := map[string]int{}
	for _, pod := range w.pods {
		node, app := w.where[pod], pod.Labels["app"]
		if node == "" || isDaemon(pod) {
			continue
		}
		for _, term := range pod.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			counts[app+" apart"] += w.near(pod, node, term.PodAffinityTerm.TopologyKey, selectedBy(term.PodAffinityTerm.LabelSelector))
		}
		for _, c := range pod.Spec.TopologySpreadConstraints {
			if c.WhenUnsatisfiable == corev1.ScheduleAnyway {
				counts[app+" spread"] += w.near(pod, node, c.TopologyKey, selectedBy(c.LabelSelector))
			}
		}
		if len(pod.Spec.TopologySpreadConstraints) == 0 && len(pod.OwnerReferences) > 0 {
			for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
				counts[fmt.Sprint(app, " over ", key)] += w.near(pod, node, key, selectedBy(selectorOfApp(app)))
			}
		}
		if pod.Spec.Affinity.NodeAffinity != nil && w.nodes[node].Labels["disk"] != "fast" {
			counts["on a slow disk"]++
		}
		if slices.ContainsFunc(w.nodes[node].Spec.Taints, func(t corev1.Taint) bool { return t.Key == "leaving" }) {
			counts["on a node that is leaving"]++
		}
	}
	return counts
}

func isDaemon(pod *corev1.Pod) bool {
	return len(pod.OwnerReferences) > 0 && pod.OwnerReferences[0].Kind == "DaemonSet"
}
