package kubernetes

import (
	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/metasched/metasched/schedule/place"
)

// preferredNodeRules returns a soft rule for each term of a pod's preferred node affinity that tells nodes apart.
func (c *converter) preferredNodeRules(pod *corev1.Pod) (rules []place.Rule) {
	a := pod.Spec.Affinity
	if a == nil || a.NodeAffinity == nil {
		return nil
	}
	terms := a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	total := 0.0
	for k := range terms {
		term, err := nodeaffinity.NewPreferredSchedulingTerms(terms[k : k+1])
		if err != nil { // a term that does not parse matches nothing
			continue
		}
		matches := 0
		nodes := c.nodesExcept(func(j int) bool {
			if term.Score(c.Nodes[j]) <= 0 {
				return true
			}
			matches++
			return false
		})
		if matches > 0 && len(nodes) > 0 {
			weight := float64(terms[k].Weight)
			rules = append(rules, place.Rule{
				Name: "preferred node affinity", Kind: place.OnNodes, Nodes: nodes, Weight: weight,
			})
			total += weight
		}
	}
	for k := range rules {
		rules[k].Weight *= nodeAffinityWeight / total
	}
	return rules
}

// taintRules returns soft rules that cost a pod more, the more PreferNoSchedule taints of its node it does not
// tolerate.
func (c *converter) taintRules(pod *corev1.Pod) (rules []place.Rule) {
	taints := make([]int, len(c.Nodes))
	most := 0
	for j, n := range c.Nodes {
		for _, taint := range n.Spec.Taints {
			soft := taint.Effect == corev1.TaintEffectPreferNoSchedule
			if soft && !helpers.TolerationsTolerateTaint(pod.Spec.Tolerations, &taint) {
				taints[j]++
			}
		}
		most = max(most, taints[j])
	}
	for allowed := range most {
		rules = append(rules, place.Rule{
			Name: "PreferNoSchedule", Kind: place.OnNodes, Weight: taintWeight / float64(most),
			Nodes: c.nodesExcept(func(j int) bool { return taints[j] > allowed }),
		})
	}
	return rules
}
