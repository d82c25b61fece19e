package kubernetes

import (
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/schedule/place"
)

// Rules find their tasks by label, so a task has its pod's labels and some marks. The key of a mark has a space, as no
// real label's can.
const (
	namespaceMark      = "in namespace"
	controllerMark     = "has controller"
	controllerKindMark = "has controller of kind"
	terminatingMark    = "is terminating"

	// taskMarkPrefix begins the marks that do not follow from the pod alone.
	taskMarkPrefix = "is in "
)

// nobody is the selector that matches no task.
var nobody = place.Match(taskMarkPrefix + "nothing")

func addMark(t *place.Task, mark string) { addLabel(t, mark, "") }

func addLabel(t *place.Task, key, value string) {
	if t.Labels == nil {
		t.Labels = map[string]string{}
	}
	t.Labels[key] = value
}

// labelsOf yields a pod's labels, and the marks that follow from the pod alone.
func labelsOf(pod *corev1.Pod) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		marks := make([]label, 0, 4)
		marks = append(marks, label{namespaceMark, pod.Namespace})
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
			marks = append(marks, label{controllerMark, owner.Name}, label{controllerKindMark, owner.Kind})
		}
		if pod.DeletionTimestamp != nil {
			marks = append(marks, label{key: terminatingMark})
		}
		for port := range hostPorts(pod) {
			marks = append(marks, label{key: port.mark()}, label{key: port.anyAddress()})
		}

		for _, mark := range marks {
			if !yield(mark.key, mark.value) {
				return
			}
		}
		maps.All(pod.Labels)(yield)
	}
}

// selectorOf translates a label selector.
func selectorOf(s *metav1.LabelSelector) place.Selector {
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
	return selector
}

// ownValues asks for a pod's own values of some keys, or with not for other values. It leaves out the keys that the API
// server has merged into the selector already.
func ownValues(pod *corev1.Pod, s *metav1.LabelSelector, keys []string, not bool) (selector place.Selector) {
	if s == nil {
		return nil
	}
	for _, key := range keys {
		merged := slices.ContainsFunc(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			return e.Key == key && len(e.Values) == 1 && (e.Operator == metav1.LabelSelectorOpNotIn) == not
		})
		if value, has := pod.Labels[key]; has && !merged {
			selector = append(selector, place.Requirement{Key: key, Values: []string{value}, Not: not})
		}
	}
	return selector
}
