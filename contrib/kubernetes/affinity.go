package kubernetes

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

func antiAffinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// addAntiAffinity is for bound pods too, since theirs keeps new ones away. Like the others here, it returns the pod's marks.
func (c *converter) addAntiAffinity(pod *corev1.Pod) (marks []string) {
	for _, term := range antiAffinityTerms(pod) {
		marks = append(marks, c.addRule(place.Rule{Name: "pod anti-affinity", Kind: place.Apart, Key: term.TopologyKey, Others: c.selected(pod, term)}))
	}
	return marks
}

// addAffinity counts only the pods that match all of the terms, as kube-scheduler does.
func (c *converter) addAffinity(pod *corev1.Pod) (marks []string) {
	a := pod.Spec.Affinity
	if a == nil || a.PodAffinity == nil {
		return nil
	}
	terms := a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	var others place.Selector
	for _, term := range terms {
		others = append(others, c.selected(pod, term)...)
	}
	for _, term := range terms {
		marks = append(marks, c.addRule(place.Rule{Name: "pod affinity", Kind: place.Together, Key: term.TopologyKey, Others: others}))
	}
	return marks
}

// selected returns the selector of the pods that a term is about.
func (c *converter) selected(pod *corev1.Pod, term corev1.PodAffinityTerm) place.Selector {
	namespaces := slices.Clone(term.Namespaces)
	switch s := selectorOf(term.NamespaceSelector, pod, nil, nil); {
	case term.NamespaceSelector == nil && len(namespaces) == 0:
		namespaces = []string{pod.Namespace}
	case len(s) == 0:
		namespaces = nil // all of them
	default:
		for _, n := range c.namespaces {
			if s.Matches(n.Labels) {
				namespaces = append(namespaces, n.Name)
			}
		}
		if slices.Sort(namespaces); len(namespaces) == 0 {
			return nobody
		}
	}
	return append(selectorOf(term.LabelSelector, pod, term.MatchLabelKeys, term.MismatchLabelKeys), place.Match(namespaceMark, namespaces...)...)
}

// addSpreads follows kube-scheduler: it counts the namespace's pods that are not terminating, and none for an empty
// selector, on the nodes that have the keys of all of the pod's hard constraints.
func (c *converter) addSpreads(pod *corev1.Pod) (marks []string) {
	hard := slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(s corev1.TopologySpreadConstraint) bool {
		return s.WhenUnsatisfiable == corev1.ScheduleAnyway
	})
	var keys place.Selector
	for _, s := range hard {
		keys = append(keys, place.Requirement{Key: s.TopologyKey})
	}
	for _, s := range hard {
		r := place.Rule{Name: "topology spread over " + s.TopologyKey, Kind: place.Spread, Key: s.TopologyKey, MaxSkew: max(int(s.MaxSkew), 1), Others: nobody}
		if others := selectorOf(s.LabelSelector, pod, s.MatchLabelKeys, nil); len(others) > 0 {
			r.Others = slices.Concat(others, place.Match(namespaceMark, pod.Namespace), place.Selector{{Key: terminatingMark, Not: true}})
		}
		if s.MinDomains != nil {
			r.MinDomains = max(int(*s.MinDomains), 0)
		}
		var honoured verdict
		if s.NodeAffinityPolicy == nil || *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor {
			honoured |= mismatched
		}
		if s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor {
			honoured |= tainted
		}
		r.Nodes = append(slices.Clip(keys), place.Requirement{Key: c.markNodes(pod, honoured), Not: true})
		marks = append(marks, c.addRule(r))
	}
	return marks
}

// markNodes marks the nodes that have one of some verdicts against a pod, and returns the mark.
func (c *converter) markNodes(pod *corev1.Pod, against verdict) string {
	key := fmt.Sprint("nodes ", against, filterKey(pod))
	if c.rules[key] == "" {
		c.rules[key] = fmt.Sprint("outside spread ", len(c.rules))
		for j, v := range c.filters.of(pod, c.Nodes) {
			if n := &c.Problem.Nodes[j]; v&against != 0 {
				if len(n.Labels) == len(c.Nodes[j].Labels) { // they are still the node's own
					n.Labels = map[string]string{}
					maps.Copy(n.Labels, c.Nodes[j].Labels)
				}
				n.Labels[c.rules[key]] = ""
			}
		}
	}
	return c.rules[key]
}
