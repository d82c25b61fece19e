package kubernetes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
	"github.com/metasched/metasched/schedule/place"
)

func solve(t *testing.T, cluster kubernetes.Cluster, options kubernetes.Options) place.Plan {
	t.Helper()
	problem := kubernetes.Convert(cluster, options).Problem
	plan, err := place.Solve(t.Context(), problem, nil, metasched.Options{Evaluations: 500})
	require.NoError(t, err)
	return plan
}

// favourites returns the names of the nodes on which the waiting pod has the least penalty.
func (s *scene) favourites(t *testing.T) (names string) {
	t.Helper()
	c := kubernetes.Convert(s.Cluster, all)
	plan, err := place.BestFit(t.Context(), c.Problem)
	require.NoError(t, err)
	for j, n := range c.Nodes {
		plan.Assignment[slices.Index(c.Pods, s.pod)] = j
		other, err := place.Evaluate(t.Context(), c.Problem, plan.Assignment, nil)
		require.NoError(t, err)
		if other.Penalty <= plan.Penalty+1e-9 {
			names += n.Name
		}
	}
	return names
}

func (s *scene) preferZones(weights map[string]int32) {
	affinity := &corev1.NodeAffinity{}
	for zone, weight := range weights {
		in := []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}}
		term := corev1.PreferredSchedulingTerm{Weight: weight, Preference: corev1.NodeSelectorTerm{MatchExpressions: in}}
		affinity.PreferredDuringSchedulingIgnoredDuringExecution =
			append(affinity.PreferredDuringSchedulingIgnoredDuringExecution, term)
	}
	s.pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: affinity}
}

func (s *scene) discourage(key string, nodes ...int) {
	for _, j := range nodes {
		taint := corev1.Taint{Key: key, Effect: corev1.TaintEffectPreferNoSchedule}
		s.Nodes[j].Spec.Taints = append(s.Nodes[j].Spec.Taints, taint)
	}
}

// The answers follow kube-scheduler's scores.
func TestEachPreferenceFavoursTheRightNodes(t *testing.T) {
	nearDB := corev1.PodAffinityTerm{LabelSelector: app("db"), TopologyKey: "zone"}
	softSpread := func(s *scene) {
		s.spread(func(c *corev1.TopologySpreadConstraint) {
			c.WhenUnsatisfiable = corev1.ScheduleAnyway
			c.MaxSkew = 3
		})
	}
	replicasOf := func(kind string) func(*scene) {
		return func(s *scene) {
			ownedBy(s.db, kind, "db")
			ownedBy(s.pod, kind, "db")
		}
	}
	for _, c := range []struct {
		name, want string
		edit       func(s *scene)
	}{
		{"anti-affinity", "23", func(s *scene) { s.pod.Spec.Affinity = preferApart(1, nearDB) }},
		{"a bound pod's anti-affinity", "23", func(s *scene) {
			s.db.Spec.Affinity = preferApart(1, nearDB)
			s.pod.Labels["app"] = "db"
		}},
		{"affinity", "01", func(s *scene) {
			terms := []corev1.WeightedPodAffinityTerm{{Weight: 1, PodAffinityTerm: nearDB}}
			s.pod.Spec.Affinity = &corev1.Affinity{
				PodAffinity: &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms},
			}
		}},
		{"a spread, even within its skew", "2", softSpread},
		{"the heavier node term", "2", func(s *scene) { s.preferZones(map[string]int32{"a": 1, "b": 2}) }},
		{"a preferred node beats a spread", "01", func(s *scene) {
			softSpread(s)
			s.preferZones(map[string]int32{"a": 1})
		}},
		{"a taint beats a preferred node", "013", func(s *scene) {
			s.preferZones(map[string]int32{"b": 100})
			s.discourage("x", 2)
		}},
		{"the fewest taints", "12", func(s *scene) {
			s.discourage("x", 0, 1, 2, 3)
			s.discourage("y", 0, 3)
		}},
		{"a tolerated taint", "0123", func(s *scene) {
			s.discourage("x", 0)
			s.pod.Spec.Tolerations = []corev1.Toleration{{Key: "x"}}
		}},
		{"a ReplicaSet", "123", replicasOf("ReplicaSet")},
		{"a Job", "0123", replicasOf("Job")},
		{"a StatefulSet in zones", "2", func(s *scene) {
			replicasOf("StatefulSet")(s)
			for j, zone := range []string{"a", "a", "b", "a"} {
				s.Nodes[j].Labels[corev1.LabelTopologyZone] = zone
			}
		}},
		{"a Service", "123", func(s *scene) {
			s.pod.Labels["app"] = "db"
			s.Services = []*corev1.Service{{
				ObjectMeta: metav1.ObjectMeta{Namespace: "default"},
				Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "db"}},
			}}
		}},
	} {
		s := newScene()
		c.edit(s)
		assert.Equal(t, c.want, s.favourites(t), c.name)
	}
}

func emptyNodes(count int, cores int64) (c kubernetes.Cluster) {
	for j := range count {
		c.Nodes = append(c.Nodes, clustertest.Node(fmt.Sprint("n", j), "a", cores))
	}
	return c
}

func mostOnOneNode(plan place.Plan) (most int) {
	for j := range plan.NodeNames {
		most = max(most, len(slices.Collect(plan.OnNode(j))))
	}
	return most
}

func TestReplicasAreSpreadAndThenPacked(t *testing.T) {
	for _, c := range []struct{ replicas, nodes, wantNodes, wantMost int }{
		{replicas: 3, nodes: 6, wantNodes: 3, wantMost: 1},
		{replicas: 12, nodes: 3, wantNodes: 3, wantMost: 4},
		{replicas: 20, nodes: 40, wantNodes: 10, wantMost: 2},
		{replicas: 60, nodes: 40, wantNodes: 20, wantMost: 3},
		{replicas: 60, nodes: 5, wantNodes: 5, wantMost: 12},
	} {
		cluster := emptyNodes(c.nodes+1, 100)
		cluster.Nodes[0].Spec.Unschedulable = true // a domain that stays empty must not blunt the spread
		for i := range c.replicas {
			cluster.Pods = append(cluster.Pods, clustertest.Pod(fmt.Sprint("web-", i), 1))
			ownedBy(cluster.Pods[i], "ReplicaSet", "web")
		}
		plan := solve(t, cluster, all)
		assert.Equal(t, c.wantNodes, plan.NodesUsed, c)
		assert.Equal(t, c.wantMost, mostOnOneNode(plan), c)
	}
}

func TestReplicasThatAskOnlyForZonesStillKeepOffEachOthersNodes(t *testing.T) {
	cluster := emptyNodes(8, 100)
	for j, node := range cluster.Nodes {
		node.Labels[corev1.LabelTopologyZone] = fmt.Sprint(j % 2)
	}
	for i := range 6 {
		pod := clustertest.Pod(fmt.Sprint("web-", i), 1)
		ownedBy(pod, "ReplicaSet", "web")
		pod.Labels = map[string]string{"app": "web"}
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			TopologyKey:       corev1.LabelTopologyZone,
			MaxSkew:           1,
			WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:     &metav1.LabelSelector{MatchLabels: pod.Labels},
		}}
		cluster.Pods = append(cluster.Pods, pod)
	}
	assert.Equal(t, 1, mostOnOneNode(solve(t, cluster, all)))
}
