package kubernetes_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
)

func (s *scene) budget(selector *metav1.LabelSelector, allowed int32) *policyv1.PodDisruptionBudget {
	b := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "default"}}
	b.Spec.Selector = selector
	b.Status.DisruptionsAllowed = allowed
	s.DisruptionBudgets = append(s.DisruptionBudgets, b)
	return b
}

// The pod db would save a node by joining one that cannot move.
func TestWhichPodsMayMove(t *testing.T) {
	const autoscaler = "cluster-autoscaler.kubernetes.io/"
	annotate := func(key, value string) func(*scene) {
		return func(s *scene) { metav1.SetMetaDataAnnotation(&s.db.ObjectMeta, key, value) }
	}
	annotateNode := func(key string) func(*scene) {
		return func(s *scene) { metav1.SetMetaDataAnnotation(&s.Nodes[0].ObjectMeta, key, "true") }
	}
	emptyDir := func(medium corev1.StorageMedium) func(*scene) {
		source := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}}
		return func(s *scene) { s.db.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}} }
	}
	daemon := func(annotations map[string]string) func(*scene) {
		return func(s *scene) {
			pod := clustertest.Pod("agent", 1)
			ownedBy(pod, "DaemonSet", "agent")
			pod.Annotations = annotations
			pod.Spec.NodeName = "0"
			pod.Spec.Affinity = antiAffinity(corev1.PodAffinityTerm{LabelSelector: app("db"), TopologyKey: "rack"})
			s.Pods = append(s.Pods, pod)
		}
	}
	type edits = []func(*scene)
	for _, c := range []struct {
		name  string
		moves int
		edits edits
	}{
		{"a plain pod", 1, nil},
		{"not safe to evict", 0, edits{annotate(autoscaler+"safe-to-evict", "false")}},
		{"do not disrupt", 0, edits{annotate("karpenter.sh/do-not-disrupt", "true")}},
		{"do not disrupt, though safe", 0, edits{
			annotate("karpenter.sh/do-not-disrupt", "true"), annotate(autoscaler+"safe-to-evict", "true"),
		}},
		{"data on disk", 0, edits{emptyDir("")}},
		{"data in memory", 1, edits{emptyDir(corev1.StorageMediumMemory)}},
		{"data in a safe pod", 1, edits{emptyDir(""), annotate(autoscaler+"safe-to-evict", "true")}},
		{"data in a safe volume", 1, edits{emptyDir(""), annotate(autoscaler+"safe-to-evict-local-volumes", "a,data")}},
		{"no controller", 0, edits{func(s *scene) { s.db.OwnerReferences = nil }}},
		{"a job", 0, edits{func(s *scene) { s.db.Spec.RestartPolicy = corev1.RestartPolicyNever }}},

		{"no scale-down", 0, edits{annotateNode(autoscaler + "scale-down-disabled")}},
		{"a node not to disrupt", 0, edits{annotateNode("karpenter.sh/do-not-disrupt")}},
		{"a control plane", 0, edits{func(s *scene) { s.Nodes[0].Labels["node-role.kubernetes.io/control-plane"] = "" }}},
		{"beside a daemon with a rule", 1, edits{daemon(nil)}},
		{"beside a daemon not to disrupt", 0, edits{daemon(map[string]string{"karpenter.sh/do-not-disrupt": "true"})}},

		{"a budget", 1, edits{func(s *scene) { s.budget(app("db"), 1) }}},
		{"a spent budget", 0, edits{func(s *scene) { s.budget(app("db"), 0) }}},
		{"a spent budget of all pods", 0, edits{func(s *scene) { s.budget(&metav1.LabelSelector{}, 0) }}},
		{"a spent budget of no pod", 1, edits{func(s *scene) { s.budget(nil, 0) }}},
		{"another namespace's budget", 1, edits{func(s *scene) { s.budget(app("db"), 0).Namespace = "other" }}},
		{"a stale budget", 0, edits{func(s *scene) { s.budget(app("db"), 1).Generation = 2 }}},
		{"two budgets", 0, edits{func(s *scene) { s.budget(app("db"), 1) }, func(s *scene) { s.budget(app("db"), 1) }}},
	} {
		s := newScene()
		s.pod.Spec.NodeName = "1"
		ownedBy(s.db, "ReplicaSet", "db")
		for _, edit := range c.edits {
			edit(s)
		}
		assert.Len(t, solve(t, s.Cluster, kubernetes.Options{MaxMoves: 5}).Moves, c.moves, c.name)
	}
}

func TestALargeIdleNodeCostsMoreThanSmallOnes(t *testing.T) {
	cluster := emptyNodes(3, 3)
	for j, node := range cluster.Nodes {
		cluster.Pods = append(cluster.Pods, clustertest.Pod(fmt.Sprint("pod-", j), 2))
		cluster.Pods[j].Spec.NodeName = node.Name
		ownedBy(cluster.Pods[j], "ReplicaSet", node.Name)
	}
	gpu := clustertest.Node("gpu", "a", 6)
	gpu.Status.Allocatable["example.com/gpu"] = resource.MustParse("1")
	gpu.Status.Allocatable["memory"] = resource.MustParse("16Gi")
	cluster.Nodes = append(cluster.Nodes, gpu)

	assert.InDelta(t, 6+2+20, kubernetes.PriceBySize(gpu), 1e-9)
	assert.Empty(t, solve(t, cluster, kubernetes.Options{MaxMoves: 5}).Moves)
	byCount := kubernetes.Options{MaxMoves: 5, Price: func(*corev1.Node) float64 { return 1 }}
	assert.Len(t, solve(t, cluster, byCount).Moves, 3)
}
