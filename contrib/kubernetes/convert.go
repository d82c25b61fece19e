// Package kubernetes turns a cluster's Nodes and Pods into a [place.Problem]. The command consolidate and the scheduler
// plugin in contrib/kubescheduler are built on it.
//
// The problem has every hard rule of the pods that it may place or move. A pod with a rule that it cannot express is
// held, with a message. Preferences become soft rules, weighted as kube-scheduler's default profile weighs them. They
// outrank the price of the nodes, so packing happens within them.
package kubernetes

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/metasched/metasched/schedule/place"
)

// A Cluster is the objects that placement depends on. They are only read.
type Cluster struct {
	_ [0]func()

	Nodes []*corev1.Node

	// Pods has those of all schedulers, bound or not.
	Pods []*corev1.Pod

	// Namespaces is needed only for terms that select namespaces by their labels.
	Namespaces []*corev1.Namespace

	// DaemonSets get room on each node that is to run one of their pods, even before that pod exists.
	DaemonSets []*appsv1.DaemonSet

	// Services make workloads of the pods that they select, which are then spread by default. The pods of a ReplicaSet,
	// a StatefulSet or a ReplicationController are spread without them.
	Services []*corev1.Service

	// DisruptionBudgets limit the moves of each wave to what their status allows now.
	DisruptionBudgets []*policyv1.PodDisruptionBudget
}

// Options says which pods may be placed or moved, and what nodes cost.
type Options struct {
	_ [0]func()

	// Schedules reports whether a pod that has no node is to be placed. Nil means that none is. A pod that is not, and
	// is nominated for a node, holds its room there against pods of the same or a lower priority.
	Schedules func(*corev1.Pod) bool

	// MaxMoves is the most bound pods that may move, to save nodes or to meet rules and preferences. These never do:
	//   - the pods of a DaemonSet or a gang, static pods, and pods that would be held;
	//   - pods that have no controller, run to completion, or have data in a hostPath or an emptyDir on disk, unless
	//     their annotations tell the cluster autoscaler that they are safe to evict;
	//   - pods that an annotation of the cluster autoscaler or of Karpenter protects, or that are in two budgets;
	//   - the pods on a control plane, or on a node that such an annotation protects.
	MaxMoves int

	// Reaches reports whether a pod's volumes and resource claims can be had on a node. It is asked only about pods
	// that have a claim, or a volume that may be tied to some nodes. Nil means that those pods are held. A caller that
	// checks each placement afterwards, as the scheduler's filters do, may always answer true.
	Reaches func(*corev1.Pod, *corev1.Node) bool

	// Price returns what a node costs while it is in use, from 0 to 1e30. Nil means [PriceBySize]. A control plane or a
	// protected node is paid for whatever the plan, so it costs nothing.
	Price func(*corev1.Node) float64
}

// A Conversion is a problem, and the objects behind it.
type Conversion struct {
	_ [0]func()

	// Problem has the cluster's nodes, by name. Its tasks are named "namespace/name", and the new ones come first. The
	// pods of DaemonSets and static pods lower their node's capacity, and are tasks only if a rule needs them. They
	// keep no node in use. Rules that touch no pod which may be placed or moved are left out, and so are the labels
	// that no rule reads.
	//
	// A pod that requests no CPU or no memory counts as 100m or 200 MiB in the further resources "nominal cpu" and
	// "nominal memory", in which all other pods count by their requests.
	Problem place.Problem

	Nodes []*corev1.Node // by index
	Pods  []*corev1.Pod  // by task

	// Held lists the pods that were to be placed and have to wait. Those behind a scheduling gate are not listed.
	Held []Held
}

// Held is a pod that is no part of the problem, and why.
type Held struct {
	_ [0]func()

	Pod     *corev1.Pod
	Message string
}

// A converter builds one conversion. A pod is "free" if it may be placed or moved, and otherwise "fixed".
type converter struct {
	Conversion
	cluster Cluster
	options Options

	nodes   nodeTable
	filters filters
	rules   ruleSet
}

// Convert returns the problem of a cluster, which is always valid.
func Convert(cluster Cluster, options Options) Conversion {
	c := &converter{cluster: cluster, options: options}
	c.addNodes()
	pods := c.groupPods()
	c.priceNodes(pods.daemons)
	c.filters = newFilters(c.Nodes, options.Reaches)
	c.rules = ruleSet{marks: map[string]string{}}

	waiting := c.admit(pods.waiting)
	c.Problem.Objective.MaxMoves = max(options.MaxMoves, 0)
	c.Problem.Tasks = make([]place.Task, 0, len(waiting)+len(pods.bound))
	c.addWaiting(waiting)
	fixed := c.addMovable(pods.bound)
	c.addRulesOfFreePods(pods.replicas)
	c.addFixed(fixed, pods.daemons)
	c.Problem.Rules = c.rules.list

	c.reserveRoom(pods)
	c.Problem.Refusal = c.filters.refusal()
	return c.Conversion
}

// podGroups holds the pods that matter, by the part that they play.
type podGroups struct {
	waiting []*corev1.Pod // to be placed; the oldest first
	foreign []*corev1.Pod // without a node, and not to be placed
	bound   []*corev1.Pod
	daemons []*corev1.Pod // bound, and part of their node

	replicas map[controller]int // how many of them each controller has, terminating ones aside
}

func (c *converter) groupPods() podGroups {
	pods := podGroups{replicas: map[controller]int{}}
	for _, pod := range c.cluster.Pods {
		_, onNode := c.nodes.index[pod.Spec.NodeName]
		switch {
		case hasEnded(pod):
			continue
		case onNode && belongsToNode(pod):
			pods.daemons = append(pods.daemons, pod)
		case onNode:
			pods.bound = append(pods.bound, pod)
		case pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0:
			continue
		case c.options.Schedules != nil && c.options.Schedules(pod):
			pods.waiting = append(pods.waiting, pod)
		default:
			pods.foreign = append(pods.foreign, pod)
		}
		if owner := controllerOf(pod); owner != (controller{}) && pod.DeletionTimestamp == nil {
			pods.replicas[owner]++
		}
	}
	slices.SortFunc(pods.waiting, byAge)
	return pods
}

// byAge puts pods in an order that does not depend on the order in which they were listed.
func byAge(a, b *corev1.Pod) int {
	if order := a.CreationTimestamp.Compare(b.CreationTimestamp.Time); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
