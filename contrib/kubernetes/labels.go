package kubernetes

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/schedule/place"
)

// Rules find their tasks by label, so a task has its pod's and some marks. The key of a mark has a space, as no real label's can.
const (
	namespaceMark   = "in namespace"
	terminatingMark = "is terminating"
)

// nobody is the selector that matches no task.
var nobody = place.Match("is nobody")

// addRule adds a rule unless there is one like it, and returns the mark of its subjects.
func (c *converter) addRule(r place.Rule) string {
	key := fmt.Sprintf("%#v", r)
	if c.rules[key] == "" {
		c.rules[key] = fmt.Sprint("subject of ", len(c.Problem.Rules))
		if r.Tasks == nil {
			r.Tasks = place.Match(c.rules[key])
		}
		c.Problem.Rules = append(c.Problem.Rules, r)
	}
	return c.rules[key]
}

func labelsWith(marks []string) (labels map[string]string) {
	if len(marks) > 0 {
		labels = map[string]string{}
	}
	for _, mark := range marks {
		labels[mark] = ""
	}
	return labels
}

// addLabels is left out where there is no rule to read them.
func (c *converter) addLabels() {
	for i := 0; i < len(c.Pods) && len(c.Problem.Rules) > 0; i++ {
		c.Problem.Tasks[i].Labels = labelsOf(c.Pods[i], c.Problem.Tasks[i].Labels)
	}
}

func labelsOf(pod *corev1.Pod, marks map[string]string) map[string]string {
	labels := make(map[string]string, len(pod.Labels)+len(marks)+1)
	maps.Copy(labels, pod.Labels)
	maps.Copy(labels, marks)
	if labels[namespaceMark] = pod.Namespace; pod.DeletionTimestamp != nil {
		labels[terminatingMark] = ""
	}
	for port := range hostPorts(pod) {
		labels[port.mark()], labels[port.anyAddress()] = "", ""
	}
	return labels
}

// selectorOf translates a label selector, and adds the pod's own values of some keys, unless the API server has.
func selectorOf(s *metav1.LabelSelector, pod *corev1.Pod, same, different []string) place.Selector {
	if s == nil {
		return slices.Clip(nobody)
	}
	var selector place.Selector
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		selector = append(selector, place.Requirement{Key: key, Values: []string{s.MatchLabels[key]}})
	}
	for _, e := range s.MatchExpressions {
		not := e.Operator == metav1.LabelSelectorOpNotIn || e.Operator == metav1.LabelSelectorOpDoesNotExist
		selector = append(selector, place.Requirement{Key: e.Key, Values: e.Values, Not: not})
	}
	for k, key := range slices.Concat(same, different) {
		merged := slices.ContainsFunc(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			return e.Key == key && len(e.Values) == 1 && (e.Operator == metav1.LabelSelectorOpNotIn) == (k >= len(same))
		})
		if value, has := pod.Labels[key]; has && !merged {
			selector = append(selector, place.Requirement{Key: key, Values: []string{value}, Not: k >= len(same)})
		}
	}
	return selector
}
