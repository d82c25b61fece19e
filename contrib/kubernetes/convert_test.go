package kubernetes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
	"github.com/metasched/metasched/schedule/place"
)

var all = kubernetes.Options{Schedules: func(pod *corev1.Pod) bool { return pod.Spec.SchedulerName == "metasched" }}

func app(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

func affinity(terms ...corev1.PodAffinityTerm) *corev1.Affinity {
	return &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
}

func antiAffinity(terms ...corev1.PodAffinityTerm) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
}

// A scene has the nodes 0 and 1 in zone a, 2 in zone b and 3 in none, each of 4 cores. A pod of the app db is on node
// 0, and one waits.
type scene struct {
	kubernetes.Cluster
	db, pod *corev1.Pod
}

func newScene() *scene {
	s := &scene{db: clustertest.Pod("db", 1), pod: clustertest.Pod("pod", 1)}
	for j, zone := range []string{"a", "a", "b", ""} {
		s.Nodes = append(s.Nodes, clustertest.Node(fmt.Sprint(j), zone, 4))
	}
	delete(s.Nodes[3].Labels, "zone")
	s.db.Spec.NodeName, s.db.Labels["app"], s.Pods = "0", "db", []*corev1.Pod{s.db, s.pod}
	return s
}

// open returns the names of the nodes on which the waiting pod breaks nothing.
func (s *scene) open(t *testing.T) (names string) {
	t.Helper()
	c := kubernetes.Convert(s.Cluster, all)
	plan, err := place.BestFit(t.Context(), c.Problem)
	require.NoError(t, err)
	for j, n := range c.Nodes {
		plan.Assignment[slices.Index(c.Pods, s.pod)] = j
		if _, err := place.Evaluate(t.Context(), c.Problem, plan.Assignment, nil); err == nil {
			names += n.Name
		}
	}
	return names
}

func (s *scene) spread(edit func(*corev1.TopologySpreadConstraint)) {
	constraint := corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: "zone", WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: app("db")}
	edit(&constraint)
	s.pod.Labels["app"], s.pod.Spec.TopologySpreadConstraints = "db", []corev1.TopologySpreadConstraint{constraint}
}

func (s *scene) ports(db, pod corev1.ContainerPort) {
	s.db.Spec.Containers[0].Ports, s.pod.Spec.Containers[0].Ports = []corev1.ContainerPort{db}, []corev1.ContainerPort{pod}
}

// The answers follow the API's reference.
func TestEachHardRuleLeavesTheRightNodes(t *testing.T) {
	type (
		term       = corev1.PodAffinityTerm
		port       = corev1.ContainerPort
		constraint = corev1.TopologySpreadConstraint
	)
	container := func(cores int64, policy *corev1.ContainerRestartPolicy) corev1.Container {
		return corev1.Container{RestartPolicy: policy, Resources: corev1.ResourceRequirements{Requests: clustertest.CPU(cores)}}
	}
	always, nearDB := new(corev1.ContainerRestartPolicyAlways), term{LabelSelector: app("db"), TopologyKey: "zone"}
	taint := func(effect corev1.TaintEffect) []corev1.Taint { return []corev1.Taint{{Key: "x", Effect: effect}} }
	for _, c := range []struct {
		name, want string
		edit       func(s *scene)
	}{
		{"an init container runs alone", "0123", func(s *scene) { s.pod.Spec.InitContainers = []corev1.Container{container(3, nil)} }},
		{"anti-affinity does not hold on a node without its key", "0123", func(s *scene) {
			s.db.Spec.NodeName = "3"
			s.pod.Spec.Affinity = antiAffinity(nearDB)
		}},
		{"a sidecar adds", "123", func(s *scene) { s.pod.Spec.InitContainers = []corev1.Container{container(3, always)} }},
		{"overhead adds", "123", func(s *scene) { s.pod.Spec.Overhead = clustertest.CPU(3) }},
		{"a pod that has ended holds nothing", "0123", func(s *scene) { s.pod.Spec.Overhead, s.db.Status.Phase = clustertest.CPU(3), corev1.PodSucceeded }},
		{"a nominated pod holds its room", "023", func(s *scene) {
			s.db.Spec.NodeName, s.db.Status.NominatedNodeName, s.db.Spec.Overhead, s.db.Spec.SchedulerName = "", "1", clustertest.CPU(3), "other"
		}},
		{"the count of pods", "123", func(s *scene) { s.Nodes[0].Status.Allocatable["pods"] = resource.MustParse("1") }},
		{"an extended resource", "2", func(s *scene) {
			s.Nodes[2].Status.Allocatable["x.example/gpu"], s.pod.Spec.Containers[0].Resources.Requests["x.example/gpu"] = resource.MustParse("1"), resource.MustParse("1")
		}},
		{"a huge request", "", func(s *scene) { s.pod.Spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("1e30") }},
		{"a node selector", "01", func(s *scene) { s.pod.Spec.NodeSelector = map[string]string{"zone": "a"} }},
		{"node affinity", "13", func(s *scene) {
			s.pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{
					{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpDoesNotExist}}},
					{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{"1"}}}},
				},
			}}}
		}},
		{"taints and a cordon", "2", func(s *scene) {
			s.Nodes[0].Spec.Taints, s.Nodes[1].Spec.Taints, s.Nodes[2].Spec.Taints = taint("NoSchedule"), taint("NoExecute"), taint("PreferNoSchedule")
			s.Nodes[3].Spec.Unschedulable = true
		}},
		{"tolerations", "0123", func(s *scene) {
			s.Nodes[0].Spec.Taints, s.Nodes[3].Spec.Unschedulable = taint("NoSchedule"), true
			s.pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
		}},

		{"affinity", "01", func(s *scene) { s.pod.Spec.Affinity = affinity(nearDB) }},
		{"affinity to nobody", "", func(s *scene) { s.pod.Spec.Affinity, s.db.Namespace = affinity(nearDB), "other" }},
		{"the first of its kind", "012", func(s *scene) {
			s.pod.Spec.Affinity, s.pod.Labels["app"], s.db.Labels["app"] = affinity(nearDB), "db", ""
		}},
		{"anti-affinity", "23", func(s *scene) { s.pod.Spec.Affinity = antiAffinity(nearDB) }},
		{"a bound pod's anti-affinity", "23", func(s *scene) { s.db.Spec.Affinity, s.pod.Labels["app"] = antiAffinity(nearDB), "db" }},
		{"no selector", "0123", func(s *scene) { s.pod.Spec.Affinity = antiAffinity(term{TopologyKey: "zone"}) }},
		{"an empty selector in all namespaces", "23", func(s *scene) {
			s.db.Namespace, s.pod.Spec.Affinity = "other", antiAffinity(term{LabelSelector: &metav1.LabelSelector{}, NamespaceSelector: &metav1.LabelSelector{}, TopologyKey: "zone"})
		}},
		{"a namespace selector", "23", func(s *scene) {
			s.Namespaces = []*corev1.Namespace{{ObjectMeta: metav1.ObjectMeta{Name: "other", Labels: map[string]string{"app": "x"}}}}
			s.db.Namespace, s.pod.Spec.Affinity = "other", antiAffinity(term{LabelSelector: app("db"), NamespaceSelector: app("x"), TopologyKey: "zone"})
		}},
		{"another revision", "0123", func(s *scene) {
			s.pod.Labels["revision"], s.pod.Spec.Affinity = "2", antiAffinity(term{LabelSelector: app("db"), MatchLabelKeys: []string{"revision"}, TopologyKey: "zone"})
		}},

		{"a spread", "2", func(s *scene) { s.spread(func(*constraint) {}) }},
		{"a skew of 2", "012", func(s *scene) { s.spread(func(c *constraint) { c.MaxSkew = 2 }) }},
		{"a soft spread", "0123", func(s *scene) { s.spread(func(c *constraint) { c.WhenUnsatisfiable = corev1.ScheduleAnyway }) }},
		{"a terminating pod is not counted", "012", func(s *scene) { s.spread(func(*constraint) {}); s.db.DeletionTimestamp = new(metav1.Now()) }},
		{"a zone outside the selector is not", "01", func(s *scene) {
			s.spread(func(*constraint) {})
			s.pod.Spec.NodeSelector = map[string]string{"zone": "a"}
		}},
		{"unless there are too few", "", func(s *scene) {
			s.spread(func(c *constraint) { c.MinDomains = new(int32(2)) })
			s.pod.Spec.NodeSelector = map[string]string{"zone": "a"}
		}},
		{"a tainted zone is", "", func(s *scene) { s.spread(func(*constraint) {}); s.Nodes[2].Spec.Taints = taint("NoSchedule") }},
		{"unless taints are honoured", "01", func(s *scene) {
			s.spread(func(c *constraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) })
			s.Nodes[2].Spec.Taints = taint("NoSchedule")
		}},

		{"a host port", "123", func(s *scene) { s.ports(port{HostPort: 80}, port{HostPort: 80, HostIP: "10.0.0.1", Protocol: "TCP"}) }},
		{"another protocol", "0123", func(s *scene) { s.ports(port{HostPort: 80}, port{HostPort: 80, Protocol: "UDP"}) }},
		{"another address", "0123", func(s *scene) {
			s.ports(port{HostPort: 80, HostIP: "10.0.0.2"}, port{HostPort: 80, HostIP: "10.0.0.1"})
		}},
		{"the same address", "123", func(s *scene) {
			s.ports(port{HostPort: 80, HostIP: "10.0.0.1"}, port{HostPort: 80, HostIP: "10.0.0.1"})
		}},
	} {
		for _, daemon := range []bool{false, true} {
			s := newScene()
			if c.edit(s); daemon {
				s.db.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Controller: new(true)}}
			}
			assert.Equal(t, c.want, s.open(t), c.name)
			assert.LessOrEqual(t, len(s.Nodes[2].Labels), 2, "the objects are only read")
		}
	}
}

func TestPodsThatCannotBePlannedAreHeld(t *testing.T) {
	s := newScene()
	add := func(name, gang, size string, edit func(*corev1.PodSpec)) {
		pod := clustertest.Pod(name, 1)
		if pod.Labels[kubernetes.GangLabel] = gang; size != "" {
			pod.Labels[kubernetes.GangSizeLabel] = size
		}
		if s.Pods = append(s.Pods, pod); edit != nil {
			edit(&pod.Spec)
		}
	}
	add("claim", "", "", func(p *corev1.PodSpec) { p.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}} })
	add("volume", "a", "", func(p *corev1.PodSpec) {
		p.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}}}
	})
	add("beside-volume", "a", "", nil)
	add("gated", "b", "", func(p *corev1.PodSpec) { p.SchedulingGates = []corev1.PodSchedulingGate{{Name: "wait"}} })
	add("beside-gated", "b", "", nil)
	add("early", "c", "3", nil)
	add("odd", "d", "many", nil)
	add("none", "f", "0", nil)
	add("bound", "e", "2", func(p *corev1.PodSpec) { p.NodeName = "1" })
	add("replacement", "e", "2", nil)

	held := map[string]string{}
	for _, h := range kubernetes.Convert(s.Cluster, all).Held {
		held[h.Pod.Name] = h.Message
	}
	want := map[string]string{
		"claim": `claim "gpu"`, "volume": `volume "data"`, "beside-volume": "1 of the 2", "beside-gated": "1 of the 2",
		"early": "1 of the 3", "odd": `"many"`, "none": `"0"`,
	}
	assert.Len(t, held, len(want))
	for name, words := range want {
		assert.Contains(t, held[name], words)
	}
}

func TestPriorityAndGangsDecideWhoWaits(t *testing.T) {
	cluster := kubernetes.Cluster{Nodes: []*corev1.Node{clustertest.Node("n", "a", 2)}}
	for _, name := range []string{"gang-0", "gang-1", "plain", "urgent"} {
		cluster.Pods = append(cluster.Pods, clustertest.Pod(name, 1))
	}
	cluster.Pods[0].Labels[kubernetes.GangLabel], cluster.Pods[1].Labels[kubernetes.GangLabel], cluster.Pods[3].Spec.Priority = "g", "g", new(int32(1))
	plan, err := place.Solve(t.Context(), kubernetes.Convert(cluster, all).Problem, nil, metasched.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{-1, -1, 0, 0}, plan.Assignment)
}

func preferApart(weight int32, term corev1.PodAffinityTerm) *corev1.Affinity {
	terms := []corev1.WeightedPodAffinityTerm{{Weight: weight, PodAffinityTerm: term}}
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms}}
}

func ownedBy(pod *corev1.Pod, kind, name string) {
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: name, Controller: new(true)}}
}
