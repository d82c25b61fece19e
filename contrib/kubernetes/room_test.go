package kubernetes_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
)

// unboundDaemon returns a pod as the DaemonSet controller makes it.
func unboundDaemon(node string, cores int64) *corev1.Pod {
	pod := clustertest.Pod("agent-"+node, cores)
	ownedBy(pod, "DaemonSet", "agent")
	name := []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}}}
	required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: name}}}
	pod.Spec.Affinity = &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required},
	}
	pod.Spec.SchedulerName = "other"
	return pod
}

func TestRoomIsLeftForPodsThatAreOnTheirWay(t *testing.T) {
	daemonSet := func(s *scene, cores int64) {
		set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Name: "agent", Namespace: "default"}}
		set.Spec.Template.Spec = corev1.PodSpec{
			NodeSelector: map[string]string{"zone": "a"},
			Containers:   []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: clustertest.CPU(cores)}}},
		}
		s.DaemonSets = append(s.DaemonSets, set)
	}
	nominee := func(s *scene, priority int32) {
		pod := clustertest.Pod("nominee", 4)
		pod.Spec.SchedulerName = "other"
		pod.Spec.Priority = &priority
		pod.Status.NominatedNodeName = "1"
		s.Pods = append(s.Pods, pod)
	}
	for _, c := range []struct {
		name, want string
		edit       func(s *scene)
	}{
		{"a daemon", "013", func(s *scene) { s.Pods = append(s.Pods, unboundDaemon("2", 4)) }},
		{"a DaemonSet", "23", func(s *scene) { daemonSet(s, 4) }},
		{"a DaemonSet and its pod count once", "123", func(s *scene) {
			daemonSet(s, 3)
			s.Pods = append(s.Pods, unboundDaemon("1", 3))
		}},
		{"a nominee of the same priority", "023", func(s *scene) { nominee(s, 0) }},
		{"a nominee of a lower priority", "0123", func(s *scene) { nominee(s, -1) }},
		{"a nominee that only another pod outranks", "023", func(s *scene) {
			nominee(s, 1)
			urgent := clustertest.Pod("urgent", 0)
			urgent.Spec.Priority = new(int32(2))
			s.Pods = append(s.Pods, urgent)
		}},
		{"a pod that is being shrunk", "123", func(s *scene) {
			held := &corev1.ResourceRequirements{Requests: clustertest.CPU(4)}
			s.db.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", Resources: held}}
		}},
	} {
		s := newScene()
		c.edit(s)
		assert.Equal(t, c.want, s.open(t), c.name)
		assert.Empty(t, solve(t, s.Cluster, all).Violations, c.name)
	}
}

func TestDaemonsAndThenOlderPodsGoFirst(t *testing.T) {
	cluster := emptyNodes(1, 5)
	for k, cores := range []int64{4, 1, 1, 1} {
		cluster.Pods = append(cluster.Pods, clustertest.Pod(fmt.Sprint("pod-", k), cores))
		cluster.Pods[k].CreationTimestamp = metav1.Unix(int64(k), 0)
	}
	daemon := unboundDaemon("n0", 1)
	daemon.CreationTimestamp = metav1.Unix(9, 0)
	cluster.Pods = append(cluster.Pods, daemon)

	plan := solve(t, cluster, kubernetes.Options{Schedules: func(*corev1.Pod) bool { return true }})
	assert.Equal(t, []int{0, -1, -1, -1, 0}, plan.Assignment)
}

func TestPodsWithoutRequestsHaveANominalSize(t *testing.T) {
	cluster := emptyNodes(6, 4)
	for _, node := range cluster.Nodes {
		node.Status.Allocatable["memory"] = resource.MustParse("6000Mi")
	}
	for i := range 90 {
		cluster.Pods = append(cluster.Pods, clustertest.Pod(fmt.Sprint("pod-", i), 0))
		cluster.Pods[i].Spec.Containers[0].Resources.Requests = nil
	}
	plan := solve(t, cluster, all)
	assert.Equal(t, 3, plan.NodesUsed)
	assert.Equal(t, 30, mostOnOneNode(plan))

	// Nominal sizes make no node overfull, and leave no pod out that Kubernetes would place.
	cluster.Nodes = cluster.Nodes[:1]
	for _, pod := range cluster.Pods {
		pod.Spec.NodeName = "n0"
	}
	cluster.Pods = append(cluster.Pods, clustertest.Pod("large", 4))
	plan = solve(t, cluster, all)
	assert.Empty(t, plan.Violations)
	assert.Empty(t, plan.Unplaced)
}

func TestAPodWithAClaimGoesWhereThatReaches(t *testing.T) {
	s := newScene()
	s.pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}}
	options := all
	options.Reaches = func(pod *corev1.Pod, node *corev1.Node) bool {
		assert.Same(t, s.pod, pod)
		return node.Name == "2"
	}
	assert.Equal(t, []int{2, 0}, solve(t, s.Cluster, options).Assignment)
}
