package consolidate_test

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
)

// protected is a label by which the generator tells the checker that a pod or a node must be left alone.
const protected = "protected"

func selectorOfApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func newNode(name string, zone int, cores int64) *corev1.Node {
	node := clustertest.Node(name, "", cores)
	node.Labels[corev1.LabelTopologyZone] = fmt.Sprint(zone)
	node.Status.Allocatable["memory"] = *resource.NewQuantity(cores<<32, resource.BinarySI)
	return node
}

// newPod returns a replica of an app, with a GiB for each core.
func newPod(name, app, node string, milliCores int64) *corev1.Pod {
	pod := clustertest.Pod(name, 0)
	pod.Labels["app"] = app
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app, Controller: new(true)}}
	pod.Spec.NodeName = node
	pod.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}, PodAntiAffinity: &corev1.PodAntiAffinity{}}
	pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
		"cpu":    *resource.NewMilliQuantity(milliCores, resource.DecimalSI),
		"memory": *resource.NewQuantity(milliCores<<20, resource.BinarySI),
	}
	return pod
}

func newBudget(app string, allowed int32) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Name: app, Namespace: "default"},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: selectorOfApp(app)},
		Status:     policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: allowed},
	}
}

func term(app, key string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: selectorOfApp(app), TopologyKey: key}
}

// A feature changes a replica. Key is a topology key, and other is an earlier app or its own.
type feature func(pod *corev1.Pod, key, other string)

func spread(when corev1.UnsatisfiableConstraintAction, taints *corev1.NodeInclusionPolicy) feature {
	return func(pod *corev1.Pod, key, _ string) {
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: when, NodeTaintsPolicy: taints,
			LabelSelector: selectorOfApp(pod.Labels["app"]),
		}}
	}
}

var features = []feature{
	spread(corev1.DoNotSchedule, nil),
	spread(corev1.DoNotSchedule, new(corev1.NodeInclusionPolicyHonor)),
	spread(corev1.ScheduleAnyway, nil),
	func(pod *corev1.Pod, key, _ string) {
		terms := []corev1.PodAffinityTerm{term(pod.Labels["app"], key)}
		pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = terms
	},
	func(pod *corev1.Pod, _, other string) {
		terms := []corev1.PodAffinityTerm{term(other, corev1.LabelHostname)}
		pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = terms
	},
	func(pod *corev1.Pod, key, other string) {
		terms := []corev1.PodAffinityTerm{term(other, key)}
		pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = terms
	},
	func(pod *corev1.Pod, key, _ string) {
		terms := []corev1.WeightedPodAffinityTerm{{Weight: 50, PodAffinityTerm: term(pod.Labels["app"], key)}}
		pod.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution = terms
	},
	func(pod *corev1.Pod, _, _ string) {
		fast := []corev1.NodeSelectorRequirement{{Key: "disk", Operator: corev1.NodeSelectorOpIn, Values: []string{"fast"}}}
		terms := []corev1.PreferredSchedulingTerm{{Weight: 1, Preference: corev1.NodeSelectorTerm{MatchExpressions: fast}}}
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms}
	},
	func(pod *corev1.Pod, _, _ string) { pod.Spec.NodeSelector = map[string]string{"disk": "fast"} },
	func(pod *corev1.Pod, _, _ string) { pod.Spec.Tolerations = []corev1.Toleration{{Key: "dedicated"}} },
	func(pod *corev1.Pod, _, _ string) {
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{HostPort: 80}}
	},
	func(pod *corev1.Pod, _, _ string) { pod.Spec.Containers[0].Resources.Requests = nil },
}

func withVolume(source corev1.VolumeSource) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}} }
}

func annotated(key, value string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value) }
}

var podProtections = []func(*corev1.Pod){
	annotated("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"),
	annotated("karpenter.sh/do-not-disrupt", "true"),
	annotated("karpenter.sh/do-not-evict", "true"),
	withVolume(corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}),
	withVolume(corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}),
	withVolume(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}),
	func(pod *corev1.Pod) { pod.OwnerReferences = nil },
	func(pod *corev1.Pod) { pod.Spec.RestartPolicy = corev1.RestartPolicyNever },
	func(pod *corev1.Pod) { pod.Labels[kubernetes.GangLabel] = pod.Name },
	func(pod *corev1.Pod) {
		pod.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists}}
	},
}

var nodeProtections = []func(*corev1.Node){
	func(n *corev1.Node) { n.Labels["node-role.kubernetes.io/control-plane"] = "" },
	func(n *corev1.Node) { n.Annotations = map[string]string{"karpenter.sh/do-not-disrupt": "true"} },
	func(n *corev1.Node) {
		n.Annotations = map[string]string{"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}
	},
}

func pick[T any](rng *rand.Rand, list ...T) T { return list[rng.IntN(len(list))] }

// generate returns a cluster with all features, whose pods a random scheduler has placed. Two of its nodes are idle.
// The last pod on a node may overfill it.
func generate(rng *rand.Rand, nodes, apps int) (c kubernetes.Cluster) {
	for j := range nodes {
		node := generateNode(rng, fmt.Sprint("n", j))
		daemon := newPod("agent-"+node.Name, "agent", node.Name, 100)
		daemon.OwnerReferences[0].Kind = "DaemonSet"
		features[3](daemon, corev1.LabelHostname, "")
		c.Nodes = append(c.Nodes, node)
		c.Pods = append(c.Pods, daemon)
	}

	w := newWorld(c)
	w.cordoned = []string{"n0", "n1"}
	for k := range apps {
		app := fmt.Sprint("app", k)
		replicas := generateApp(rng, app, fmt.Sprint("app", rng.IntN(k+1)))
		if rng.IntN(2) == 0 {
			c.DisruptionBudgets = append(c.DisruptionBudgets, newBudget(app, pick[int32](rng, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2)))
		}
		for _, pod := range replicas {
			nodes := w.feasible(pod)
			if waits := k == apps-1; !waits && len(nodes) > 0 {
				pod.Spec.NodeName = pick(rng, nodes...)
			}
			if pod.Spec.NodeName != "" || k == apps-1 || rng.IntN(4) == 0 {
				w.where[pod] = pod.Spec.NodeName
				w.pods = append(w.pods, pod)
			}
		}
	}
	c.Pods = w.pods
	return c
}

func generateNode(rng *rand.Rand, name string) *corev1.Node {
	node := newNode(name, rng.IntN(3), pick[int64](rng, 4, 8, 8, 16))
	node.Labels["disk"] = pick(rng, "fast", "slow")
	switch rng.IntN(10) {
	case 0:
		node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	case 1:
		node.Spec.Taints = []corev1.Taint{{Key: "leaving", Effect: corev1.TaintEffectPreferNoSchedule}}
	case 2:
		pick(rng, nodeProtections...)(node)
		node.Labels[protected] = "yes"
	}
	return node
}

func generateApp(rng *rand.Rand, app, other string) (replicas []*corev1.Pod) {
	template := newPod("", app, "", pick[int64](rng, 100, 250, 500, 1000, 1000, 2000, 3000))
	for range rng.IntN(3) {
		pick(rng, features...)(template, pick(rng, corev1.LabelHostname, corev1.LabelTopologyZone), other)
	}
	for i := range 1 + rng.IntN(5) {
		pod := template.DeepCopy()
		pod.Name = fmt.Sprint(app, "-", i)
		replicas = append(replicas, pod)
	}
	if len(replicas) == 1 && rng.IntN(2) == 0 {
		pick(rng, podProtections...)(replicas[0])
		replicas[0].Labels[protected] = "yes"
	}
	return replicas
}
