package kubernetes

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/metasched/metasched/schedule/place"
)

// A budgetIndex files each disruption budget under one label that its pods need, or under the zero label.
type budgetIndex map[namespacedLabel][]budget

type namespacedLabel struct {
	namespace string
	label
}

type budget struct {
	pods place.Selector
	rule place.Rule
}

func newBudgetIndex(budgets []*policyv1.PodDisruptionBudget) budgetIndex {
	index := budgetIndex{}
	for _, b := range budgets {
		rule := place.Rule{Name: "the disruption budget " + b.Namespace + "/" + b.Name, Kind: place.MovingAtMost}
		if upToDate := b.Status.ObservedGeneration >= b.Generation; upToDate {
			rule.Limit = max(int(b.Status.DisruptionsAllowed), 0)
		}
		pods := selectorOf(b.Spec.Selector)
		key := index.rarestLabel(b.Namespace, pods)
		index[key] = append(index[key], budget{pods: pods, rule: rule})
	}
	return index
}

// rarestLabel returns, of the labels that a selector needs, the one with the fewest budgets so far.
func (index budgetIndex) rarestLabel(namespace string, s place.Selector) namespacedLabel {
	rarest := namespacedLabel{namespace: namespace}
	for _, r := range s {
		if r.Not || len(r.Values) != 1 {
			continue
		}
		key := namespacedLabel{namespace, label{r.Key, r.Values[0]}}
		if rarest.key == "" || len(index[key]) < len(index[rarest]) {
			rarest = key
		}
	}
	return rarest
}

// rulesOf returns a rule for each budget that covers a pod.
func (index budgetIndex) rulesOf(pod *corev1.Pod) (rules []place.Rule) {
	try := func(l label) {
		for _, b := range index[namespacedLabel{pod.Namespace, l}] {
			if b.pods.Matches(pod.Labels) {
				rules = append(rules, b.rule)
			}
		}
	}
	try(label{})
	for key, value := range pod.Labels {
		try(label{key, value})
	}
	return rules
}
