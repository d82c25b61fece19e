package kubernetes

import (
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/schedule/place"
)

// defaultSpreads are kube-scheduler's constraints for a workload's pods that have none of their own.
var defaultSpreads = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5},
}

// A spreader makes the rules of topology spread.
type spreader struct {
	*converter
	replicas map[controller]int
	services map[string][]*corev1.Service // by namespace
	eligible map[string]place.Selector    // the nodes that a spread counts, by filterKey and policies
}

// A controller is the owner of some pods. The zero value stands for none.
type controller struct{ namespace, apiVersion, kind, name string }

func controllerOf(pod *corev1.Pod) controller {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return controller{}
	}
	return controller{pod.Namespace, owner.APIVersion, owner.Kind, owner.Name}
}

// keepsReplicas reports whether kube-scheduler spreads the controller's pods by default.
func (o controller) keepsReplicas() bool {
	return o.apiVersion == "apps/v1" && (o.kind == "ReplicaSet" || o.kind == "StatefulSet") ||
		o.apiVersion == "v1" && o.kind == "ReplicationController"
}

func newSpreader(c *converter, replicas map[controller]int) *spreader {
	s := &spreader{
		converter: c,
		replicas:  replicas,
		services:  map[string][]*corev1.Service{},
		eligible:  map[string]place.Selector{},
	}
	for _, service := range c.cluster.Services {
		s.services[service.Namespace] = append(s.services[service.Namespace], service)
	}
	return s
}

// rulesOf returns the rules of a pod, whose filterKey is key.
func (s *spreader) rulesOf(pod *corev1.Pod, key string) []place.Rule {
	if len(pod.Spec.TopologySpreadConstraints) == 0 {
		return s.defaultRules(pod)
	}
	var hard, soft []corev1.TopologySpreadConstraint
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.ScheduleAnyway {
			soft = append(soft, constraint)
		} else {
			hard = append(hard, constraint)
		}
	}
	rules := slices.Concat(s.hardRules(pod, key, hard), s.softRules(pod, soft))

	// kube-scheduler has no default spread for such a pod, but it parts the replicas by its liking for empty nodes.
	byHost := func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == corev1.LabelHostname }
	if !slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, byHost) {
		overZones := func(r place.Rule) bool { return r.Key != corev1.LabelHostname }
		rules = append(rules, slices.DeleteFunc(s.defaultRules(pod), overZones)...)
	}
	return rules
}

// hardRules follows kube-scheduler, which counts pods only on the nodes that have the keys of all hard constraints.
func (s *spreader) hardRules(pod *corev1.Pod, key string, hard []corev1.TopologySpreadConstraint) (rules []place.Rule) {
	for _, constraint := range hard {
		r := place.Rule{
			Name: "topology spread over " + constraint.TopologyKey, Kind: place.Spread, Key: constraint.TopologyKey,
			MaxSkew: max(int(constraint.MaxSkew), 1),
			Others:  countedBy(pod, &constraint),
			Nodes:   slices.Concat(nodesWithKeys(hard), s.eligibleNodes(pod, key, &constraint)),
		}
		if constraint.MinDomains != nil {
			r.MinDomains = max(int(*constraint.MinDomains), 0)
		}
		rules = append(rules, r)
	}
	return rules
}

// eligibleNodes selects the nodes that a constraint's policies for node affinity and taints include.
func (s *spreader) eligibleNodes(pod *corev1.Pod, key string, c *corev1.TopologySpreadConstraint) place.Selector {
	var honoured verdict
	if c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor {
		honoured |= mismatched
	}
	if c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor {
		honoured |= tainted
	}
	key = fmt.Sprint(honoured, " ", key)
	if _, known := s.eligible[key]; !known {
		verdicts := s.filters.of(pod)
		s.eligible[key] = s.nodesExcept(func(j int) bool { return verdicts[j]&honoured != 0 })
	}
	return s.eligible[key]
}

// softRules follows kube-scheduler's score. That falls with each counted pod in the domain, even within the skew, so
// the rule is Apart, which counts pairs. A node that lacks a key scores lowest.
func (s *spreader) softRules(pod *corev1.Pod, soft []corev1.TopologySpreadConstraint) (rules []place.Rule) {
	if len(soft) == 0 {
		return nil
	}
	for _, constraint := range soft {
		rules = append(rules, place.Rule{
			Name: "preferred spread over " + constraint.TopologyKey, Kind: place.Apart, Key: constraint.TopologyKey,
			Others: countedBy(pod, &constraint), Weight: s.pairWeight(pod, constraint.TopologyKey, soft),
		})
	}
	return append(rules, place.Rule{
		Name: "the labels of a preferred spread", Kind: place.OnNodes, Nodes: nodesWithKeys(soft), Weight: spreadWeight,
	})
}

// defaultRules spreads a workload as softRules would. But a large workload would then keep a node in use for each
// replica, so its replicas may share a node, up to the default skew, while that holds at most a tenth of them.
func (s *spreader) defaultRules(pod *corev1.Pod) (rules []place.Rule) {
	workload := s.workloadOf(pod)
	if len(workload) == 0 {
		return nil
	}
	replicas := s.replicas[controllerOf(pod)]
	for _, constraint := range defaultSpreads {
		key := constraint.TopologyKey
		if s.countDomains(key) < 2 {
			continue
		}
		r := place.Rule{
			Name: "default spread over " + key, Kind: place.Apart, Key: key,
			Tasks: inNamespaceOf(pod, workload), Weight: s.pairWeight(pod, key, defaultSpreads),
		}
		perNode := min(replicas/10, int(constraint.MaxSkew))
		if key != corev1.LabelHostname || perNode < 2 {
			rules = append(rules, r)
			continue
		}
		// With a rule at each doubling, a further replica costs about as much as its pairs would.
		pairWeight := r.Weight
		r.Kind = place.AtMost
		for r.Limit = perNode; r.Limit < replicas; r.Limit *= 2 {
			r.Weight = pairWeight * float64(r.Limit) / 2
			rules = append(rules, r)
		}
	}
	return rules
}

// workloadOf selects the pods of a pod's controller, or else of all its services. It is empty if there are none.
func (s *spreader) workloadOf(pod *corev1.Pod) place.Selector {
	if owner := controllerOf(pod); owner.keepsReplicas() {
		if s.replicas[owner] < 2 {
			return nil
		}
		return slices.Concat(place.Match(controllerMark, owner.name), place.Match(controllerKindMark, owner.kind))
	}
	shared := map[string]string{}
	for _, service := range s.services[pod.Namespace] {
		if selectorOf(&metav1.LabelSelector{MatchLabels: service.Spec.Selector}).Matches(pod.Labels) {
			maps.Copy(shared, service.Spec.Selector)
		}
	}
	return selectorOf(&metav1.LabelSelector{MatchLabels: shared})
}

// pairWeight returns what two pods in one domain of a key cost. kube-scheduler scores a node by log(domains+2) for each
// pod in its domain plus maxSkew-1, summed over the constraints, and divides by the highest score. Here that is the
// score of a node with all other replicas, so that a spread yields to a preferred node, as it does there.
func (s *spreader) pairWeight(pod *corev1.Pod, key string, all []corev1.TopologySpreadConstraint) float64 {
	perPod := func(key string) float64 { return math.Log(float64(s.countDomains(key) + 2)) }
	others := float64(max(s.replicas[controllerOf(pod)], 2) - 1)
	highest := 1.0 // breaks a tie with a preferred node
	for _, constraint := range all {
		highest += others*perPod(constraint.TopologyKey) + float64(max(constraint.MaxSkew, 1)-1)
	}
	return spreadWeight * perPod(key) / highest
}

// countedBy selects the pods that a constraint counts. As in kube-scheduler, an empty selector counts none.
func countedBy(pod *corev1.Pod, c *corev1.TopologySpreadConstraint) place.Selector {
	selector := slices.Concat(selectorOf(c.LabelSelector), ownValues(pod, c.LabelSelector, c.MatchLabelKeys, false))
	if len(selector) == 0 {
		return nobody
	}
	return inNamespaceOf(pod, selector)
}

// inNamespaceOf narrows a selector to a pod's namespace, and to the pods there that are not terminating.
func inNamespaceOf(pod *corev1.Pod, s place.Selector) place.Selector {
	living := place.Selector{{Key: terminatingMark, Not: true}}
	return slices.Concat(s, place.Match(namespaceMark, pod.Namespace), living)
}

func nodesWithKeys(constraints []corev1.TopologySpreadConstraint) (nodes place.Selector) {
	for _, constraint := range constraints {
		nodes = append(nodes, place.Requirement{Key: constraint.TopologyKey})
	}
	return nodes
}
