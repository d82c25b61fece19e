package kubernetes_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
	"github.com/metasched/metasched/schedule/place"
)

// largeCluster has 1,000 nodes with a daemon each, and 1,000 workloads of 30 replicas, which each get a rule of their
// own. The first workload has one more replica, which waits.
func largeCluster(addRule func(pod *corev1.Pod, workload string)) (c kubernetes.Cluster) {
	const nodes, workloads, replicas = 1000, 1000, 30
	newPod := func(name, kind, workload, node string) *corev1.Pod {
		pod := clustertest.Pod(name, 1)
		pod.Spec.NodeName = node
		pod.Spec.Containers[0].Resources.Requests["memory"] = resource.MustParse("1Gi")
		pod.Labels = map[string]string{"app": workload, "release": workload, "chart": "v1", "team": "a", "hash": workload}
		ownedBy(pod, kind, workload)
		c.Pods = append(c.Pods, pod)
		return pod
	}
	for j := range nodes {
		node := clustertest.Node(fmt.Sprint("node-", j), "", 48)
		node.Labels[corev1.LabelTopologyZone] = fmt.Sprint(j % 3)
		node.Status.Allocatable["memory"] = resource.MustParse("192Gi")
		c.Nodes = append(c.Nodes, node)
		newPod("agent-"+node.Name, "DaemonSet", "agent", node.Name)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range workloads * replicas {
		workload := fmt.Sprint("app-", i/replicas)
		pod := newPod(fmt.Sprint("pod-", i), "ReplicaSet", workload, c.Nodes[i%nodes].Name)
		pod.CreationTimestamp = metav1.Unix(rng.Int64N(1e6), 0)
		addRule(pod, workload)
	}
	addRule(newPod("new", "ReplicaSet", "app-0", ""), "app-0")
	rng.Shuffle(len(c.Pods), func(i, k int) { c.Pods[i], c.Pods[k] = c.Pods[k], c.Pods[i] })
	return c
}

// BenchmarkOneNewPod converts and solves. Run it with -cpu 1, so that the time includes the garbage collector's.
func BenchmarkOneNewPod(b *testing.B) {
	term := func(s *metav1.LabelSelector) corev1.PodAffinityTerm {
		return corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: s}
	}
	otherApps := func(name string) *metav1.LabelSelector {
		other := metav1.LabelSelectorRequirement{Key: "app", Operator: metav1.LabelSelectorOpNotIn, Values: []string{name}}
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{other}}
	}
	for _, c := range []struct {
		name    string
		addRule func(pod *corev1.Pod, workload string)
	}{
		{"apart", func(pod *corev1.Pod, workload string) { pod.Spec.Affinity = antiAffinity(term(app(workload))) }},
		{"helm", func(pod *corev1.Pod, workload string) {
			pod.Spec.Affinity = preferApart(100, term(app(workload)))
			pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
				{MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, LabelSelector: app(workload)},
			}
		}},
		{"every-rule-selects-it", func(pod *corev1.Pod, workload string) {
			if pod.Spec.NodeName != "" {
				pod.Spec.Affinity = preferApart(100, term(otherApps(workload)))
			}
		}},
		{"and-it-selects-every-pod", func(pod *corev1.Pod, workload string) {
			pod.Spec.Affinity = preferApart(100, term(otherApps(workload)))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			cluster := largeCluster(c.addRule)
			runtime.GC()
			b.ReportAllocs()
			for b.Loop() {
				plan, err := place.Solve(b.Context(), kubernetes.Convert(cluster, all).Problem, nil, metasched.Options{})
				require.NoError(b, err)
				require.Empty(b, plan.Unplaced)
				b.ReportMetric(float64(plan.Stats.Elapsed.Milliseconds()), "solve-ms")
				b.ReportMetric(float64(plan.Stats.Evaluations), "evaluations")
			}
		})
	}
}
