package main

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/metasched/metasched/contrib/kubernetes"
)

var namespaces = []*corev1.Namespace{
	{ObjectMeta: metav1.ObjectMeta{Name: "shop", Labels: map[string]string{"team": "red"}}},
	{ObjectMeta: metav1.ObjectMeta{Name: "bank", Labels: map[string]string{"team": "blue"}}},
}

// A generator makes tiny clusters that are dense with hard rules.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 4))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) amount(choices ...int64) resource.Quantity {
	return *resource.NewQuantity(pick(g, choices...), resource.DecimalSI)
}

func (g generator) cluster() kubernetes.Cluster {
	cluster := kubernetes.Cluster{Namespaces: namespaces}
	for j := range 2 + g.IntN(4) {
		cluster.Nodes = append(cluster.Nodes, g.node(fmt.Sprint("n", j)))
	}
	for i := range g.IntN(7) {
		pod := g.pod(fmt.Sprint("bound", i))
		pod.Spec.NodeName = pick(g, cluster.Nodes...).Name
		if g.oneIn(8) {
			pod.DeletionTimestamp = new(metav1.Unix(1, 0))
		}
		if g.oneIn(5) {
			pod.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: "apps/v1", Kind: "DaemonSet", Controller: new(true)},
			}
		}
		cluster.Pods = append(cluster.Pods, pod)
	}
	return cluster
}

func (g generator) node(name string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	node.Labels = map[string]string{hostKey: name, "pool": pick(g, "spot", "steady")}
	if !g.oneIn(6) {
		node.Labels[zoneKey] = pick(g, "z0", "z1", "z2")
	}
	node.Spec.Unschedulable = g.oneIn(10)
	if g.oneIn(5) {
		effect := pick(g, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
		node.Spec.Taints = []corev1.Taint{{Key: "special", Effect: effect}}
	}
	node.Status.Allocatable = corev1.ResourceList{
		corev1.ResourceCPU:              g.amount(2, 8),
		corev1.ResourceMemory:           g.amount(2, 8),
		corev1.ResourceEphemeralStorage: g.amount(8),
		corev1.ResourcePods:             g.amount(2, 9, 9),
		gpu:                             g.amount(0, 4, 4),
	}
	return node
}

func (g generator) pod(name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}}
	pod.Namespace = pick(g, "shop", "shop", "shop", "bank")
	pod.Labels = map[string]string{"app": pick(g, "web", "db", "cache")}
	if g.oneIn(3) {
		pod.Labels["version"] = pick(g, "1", "2")
	}
	g.addContainers(&pod.Spec)
	g.addRules(&pod.Spec)
	return pod
}

func (g generator) addContainers(spec *corev1.PodSpec) {
	spec.Containers = []corev1.Container{g.container()}
	for g.oneIn(5) {
		container := g.container()
		container.RestartPolicy = pick(g, nil, new(corev1.ContainerRestartPolicyAlways))
		spec.InitContainers = append(spec.InitContainers, container)
	}
	if g.oneIn(10) {
		spec.Overhead = corev1.ResourceList{corev1.ResourceCPU: g.amount(1)}
	}
	if g.oneIn(10) {
		spec.Resources = &corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: g.amount(3)}}
	}
}

func (g generator) container() (container corev1.Container) {
	container.Resources.Requests = corev1.ResourceList{}
	for _, name := range []corev1.ResourceName{"cpu", "memory", "ephemeral-storage", gpu} {
		if g.oneIn(3) {
			container.Resources.Requests[name] = g.amount(0, 1, 2)
		}
	}
	if g.oneIn(7) {
		container.Ports = []corev1.ContainerPort{{
			HostPort: pick[int32](g, 80, 443),
			Protocol: pick(g, corev1.ProtocolTCP, corev1.ProtocolUDP),
			HostIP:   pick(g, "", "0.0.0.0", "10.0.0.1", "10.0.0.2"),
		}}
	}
	return container
}

func (g generator) addRules(spec *corev1.PodSpec) {
	if g.oneIn(6) {
		spec.NodeSelector = map[string]string{"pool": pick(g, "spot", "steady")}
	}
	if g.oneIn(3) {
		spec.Tolerations = []corev1.Toleration{{
			Key:      pick(g, "", "special", corev1.TaintNodeUnschedulable),
			Operator: corev1.TolerationOpExists,
			Effect:   pick(g, "", corev1.TaintEffectNoSchedule),
		}}
	}
	spec.Affinity = &corev1.Affinity{}
	if g.oneIn(5) {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: g.terms()}
	}
	if g.oneIn(5) {
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: g.terms(),
		}
	}
	for _, key := range []string{zoneKey, hostKey} {
		if g.oneIn(4) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, g.spread(key))
		}
	}
}

func (g generator) terms() (terms []corev1.PodAffinityTerm) {
	for range pick(g, 1, 1, 1, 2) {
		term := corev1.PodAffinityTerm{TopologyKey: pick(g, hostKey, zoneKey), LabelSelector: g.selector()}
		if g.oneIn(5) {
			term.Namespaces = []string{pick(g, "shop", "bank")}
		}
		if g.oneIn(5) {
			team := map[string]string{"team": pick(g, "red", "blue", "green")}
			term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: pick(g, nil, team)}
		}
		terms = append(terms, term)
	}
	return terms
}

func (g generator) spread(key string) corev1.TopologySpreadConstraint {
	constraint := corev1.TopologySpreadConstraint{
		TopologyKey:        key,
		MaxSkew:            pick[int32](g, 1, 1, 2),
		WhenUnsatisfiable:  pick(g, corev1.DoNotSchedule, corev1.DoNotSchedule, corev1.ScheduleAnyway),
		LabelSelector:      g.selector(),
		MinDomains:         pick(g, nil, nil, new(int32(3))),
		NodeAffinityPolicy: pick(g, nil, new(corev1.NodeInclusionPolicyIgnore)),
		NodeTaintsPolicy:   pick(g, nil, new(corev1.NodeInclusionPolicyHonor)),
	}
	if constraint.LabelSelector != nil && g.oneIn(4) {
		constraint.MatchLabelKeys = []string{"version"}
	}
	return constraint
}

func (g generator) selector() *metav1.LabelSelector {
	if !g.oneIn(3) {
		return &metav1.LabelSelector{MatchLabels: map[string]string{"app": pick(g, "web", "db", "cache")}}
	}
	if g.oneIn(2) {
		return pick(g, nil, &metav1.LabelSelector{})
	}
	apps := []string{"web", "db"}
	requirement := pick(g,
		metav1.LabelSelectorRequirement{Key: "app", Operator: metav1.LabelSelectorOpIn, Values: apps},
		metav1.LabelSelectorRequirement{Key: "app", Operator: metav1.LabelSelectorOpNotIn, Values: apps},
		metav1.LabelSelectorRequirement{Key: "version", Operator: metav1.LabelSelectorOpExists},
		metav1.LabelSelectorRequirement{Key: "version", Operator: metav1.LabelSelectorOpDoesNotExist},
	)
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{requirement}}
}
