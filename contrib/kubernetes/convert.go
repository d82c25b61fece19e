// Package kubernetes turns a cluster's Nodes and Pods into a [place.Problem]. The commands scheduler and consolidate are built on it.
//
// The problem has every hard rule of the pods that it may place or move. A pod with one that it cannot express is held, with a
// message. Preferences are left out.
package kubernetes

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"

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
}

// Options says which pods may be placed or moved.
type Options struct {
	_ [0]func()

	// Schedules reports whether a pod that has no node is to be placed. Nil means that none is.
	Schedules func(*corev1.Pod) bool

	// MaxMoves is the most bound pods that may move. Those of a DaemonSet or a gang, static pods and held ones never do.
	MaxMoves int
}

// A Conversion is a problem, and the objects behind it.
type Conversion struct {
	_ [0]func()

	// Problem has the cluster's nodes, by name. Its tasks are named "namespace/name". The pods of DaemonSets and static
	// pods lower their node's capacity, and are tasks only if a rule needs them, so they keep no node in use.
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

// A converter builds one conversion.
type converter struct {
	Conversion
	namespaces []*corev1.Namespace
	nodes      map[string]int
	rules      map[string]string // the mark of each rule's subjects, by what the rule says
	filters    filters
}

// Convert returns the problem of a cluster, which is always valid.
func Convert(cluster Cluster, options Options) Conversion {
	c := &converter{namespaces: cluster.Namespaces, nodes: map[string]int{}, rules: map[string]string{}}
	c.Problem.Objective.MaxMoves = max(options.MaxMoves, 0)
	c.Nodes = slices.SortedFunc(slices.Values(cluster.Nodes), func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	for j, n := range c.Nodes {
		c.nodes[n.Name] = j
		c.Problem.Nodes = append(c.Problem.Nodes, place.Node{Name: n.Name, Capacity: amounts(n.Status.Allocatable), Labels: n.Labels})
	}

	var waiting, bound, daemons []*corev1.Pod
	for _, pod := range slices.SortedFunc(slices.Values(cluster.Pods), byAge) {
		_, onNode := c.nodes[pod.Spec.NodeName]
		switch {
		case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		case onNode && belongsToNode(pod):
			daemons = append(daemons, pod)
		case onNode:
			bound = append(bound, pod)
		case pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0:
		case options.Schedules != nil && options.Schedules(pod):
			waiting = append(waiting, pod)
		default: // another scheduler may be making room for it
			c.reserve(pod, pod.Status.NominatedNodeName)
		}
	}
	for _, pod := range c.admit(waiting, cluster.Pods) {
		c.addTask(pod, true)
	}
	for _, pod := range bound {
		c.addTask(pod, options.MaxMoves > 0 && pod.DeletionTimestamp == nil && pod.Labels[GangLabel] == "" && unmodelled(pod) == "")
	}
	c.addDaemons(daemons)
	c.addLabels()
	c.Problem.Refusal = c.filters.refusal()
	return c.Conversion
}

// byAge decides between pods that are otherwise alike.
func byAge(a, b *corev1.Pod) int {
	if order := a.CreationTimestamp.Compare(b.CreationTimestamp.Time); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func belongsToNode(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return static || owner != nil && owner.Kind == "DaemonSet"
}

// reserve takes a pod's requests off a node's capacity, if there is such a node.
func (c *converter) reserve(pod *corev1.Pod, node string) {
	if j, known := c.nodes[node]; known {
		capacity := c.Problem.Nodes[j].Capacity
		for name, amount := range requests(pod) {
			capacity[name] = max(capacity[name]-amount, 0)
		}
	}
}

// addTask adds a pod that is free to be placed or moved, or else stays where it is.
func (c *converter) addTask(pod *corev1.Pod, free bool) {
	t := place.Task{Name: pod.Namespace + "/" + pod.Name, Demand: requests(pod), Priority: int(helpers.PodPriority(pod)), Current: pod.Spec.NodeName}
	marks := c.addAntiAffinity(pod)
	if free {
		marks = slices.Concat(marks, c.addAffinity(pod), c.addSpreads(pod), c.addGang(pod))
		c.addPortRules(pod)
	} else {
		t.Pin = t.Current
	}
	c.filters.add(pod, free, c.Nodes)
	t.Labels = labelsWith(marks)
	c.Pods, c.Problem.Tasks = append(c.Pods, pod), append(c.Problem.Tasks, t)
}

func (c *converter) addDaemons(daemons []*corev1.Pod) {
	needed := map[string]bool{} // by labels, which a DaemonSet's pods share
	for _, pod := range daemons {
		labels := labelsOf(pod, nil)
		key := fmt.Sprint(labels)
		if _, known := needed[key]; !known {
			needed[key] = slices.ContainsFunc(c.Problem.Rules, func(r place.Rule) bool {
				return r.Tasks.Matches(labels) || len(r.Others) > 0 && r.Others.Matches(labels)
			})
		}
		if needed[key] || len(antiAffinityTerms(pod)) > 0 {
			c.addTask(pod, false)
		} else {
			c.reserve(pod, pod.Spec.NodeName)
		}
	}
}
