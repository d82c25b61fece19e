package kubernetes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// antiAffinityRules returns a pod's hard and soft rules. If among is not nil, it leaves out terms that select none of
// those pods.
func (c *converter) antiAffinityRules(pod *corev1.Pod, among labelSet) (rules []place.Rule) {
	a := pod.Spec.Affinity
	if a == nil || a.PodAntiAffinity == nil {
		return nil
	}
	add := func(name string, term *corev1.PodAffinityTerm, weight float64) {
		if among == nil || among.maySelect(term.LabelSelector) {
			rules = append(rules, place.Rule{
				Name: name, Kind: place.Apart, Key: term.TopologyKey, Others: c.selected(pod, term), Weight: weight,
			})
		}
	}
	for _, term := range a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		add("pod anti-affinity", &term, 0)
	}
	for _, term := range a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		if term.Weight > 0 {
			add("preferred pod anti-affinity", &term.PodAffinityTerm, termWeight(a, term.Weight))
		}
	}
	return rules
}

// affinityRules returns a pod's hard and soft rules. The hard ones count only the pods that match all of their terms,
// as kube-scheduler does.
func (c *converter) affinityRules(pod *corev1.Pod) (rules []place.Rule) {
	a := pod.Spec.Affinity
	if a == nil || a.PodAffinity == nil {
		return nil
	}
	required := a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	var others place.Selector
	for _, term := range required {
		others = append(others, c.selected(pod, &term)...)
	}
	for _, term := range required {
		rules = append(rules, place.Rule{
			Name: "pod affinity", Kind: place.Together, Key: term.TopologyKey, Others: others,
		})
	}

	for _, term := range a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		if term.Weight > 0 {
			rules = append(rules, place.Rule{
				Name: "preferred pod affinity", Kind: place.Together, Key: term.PodAffinityTerm.TopologyKey,
				Others: c.selected(pod, &term.PodAffinityTerm), Weight: termWeight(a, term.Weight),
			})
		}
	}
	return rules
}

// termWeight returns one term's share of podAffinityWeight.
func termWeight(a *corev1.Affinity, weight int32) float64 {
	total := 0.0
	if a.PodAffinity != nil {
		for _, term := range a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			total += float64(max(term.Weight, 0))
		}
	}
	if a.PodAntiAffinity != nil {
		for _, term := range a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			total += float64(max(term.Weight, 0))
		}
	}
	return podAffinityWeight * float64(weight) / total
}

// selected returns the selector of the pods that a term is about.
func (c *converter) selected(pod *corev1.Pod, term *corev1.PodAffinityTerm) place.Selector {
	namespaces := slices.Clone(term.Namespaces)
	switch s := selectorOf(term.NamespaceSelector); {
	case term.NamespaceSelector == nil && len(namespaces) == 0:
		namespaces = []string{pod.Namespace}
	case len(s) == 0:
		namespaces = nil // all of them
	default:
		for _, n := range c.cluster.Namespaces {
			if s.Matches(n.Labels) {
				namespaces = append(namespaces, n.Name)
			}
		}
		if len(namespaces) == 0 {
			return nobody
		}
		slices.Sort(namespaces)
	}
	return slices.Concat(
		selectorOf(term.LabelSelector),
		ownValues(pod, term.LabelSelector, term.MatchLabelKeys, false),
		ownValues(pod, term.LabelSelector, term.MismatchLabelKeys, true),
		place.Match(namespaceMark, namespaces...),
	)
}
