package kubernetes

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/schedule/place"
)

// Most pods of a large cluster have nothing to do with the few that wait. The quick tests here find those. They may let
// through more than they need to, and never less.

// A labelSet holds the labels that any of some pods has.
type labelSet map[label]bool

type label struct{ key, value string }

// maySelect reports whether a selector may match one of the pods.
func (set labelSet) maySelect(s *metav1.LabelSelector) bool {
	if s == nil {
		return false
	}
	for key, value := range s.MatchLabels {
		if !set[label{key, value}] {
			return false
		}
	}
	for _, e := range s.MatchExpressions {
		occurs := func(value string) bool { return set[label{e.Key, value}] }
		if e.Operator == metav1.LabelSelectorOpIn && !slices.ContainsFunc(e.Values, occurs) {
			return false
		}
	}
	return true
}

// A labelFilter finds the pods that some rules may select by what [labelsOf] returns. Each selector is represented by
// one label that it needs.
type labelFilter struct {
	all    bool // a selector needs no label in particular
	keys   []string
	labels labelSet

	read map[string]bool // the keys of all the selectors' requirements
}

func newLabelFilter(rules []place.Rule) *labelFilter {
	f := &labelFilter{labels: labelSet{}, read: map[string]bool{}}
	for k := range rules {
		f.add(rules[k].Tasks)
		f.add(rules[k].Others)
	}
	return f
}

func (f *labelFilter) add(s place.Selector) {
	if len(s) == 0 || strings.HasPrefix(s[0].Key, taskMarkPrefix) {
		return
	}
	for _, r := range s {
		f.read[r.Key] = true
	}
	k := slices.IndexFunc(s, func(r place.Requirement) bool {
		return !r.Not && len(r.Values) > 0 && r.Key != namespaceMark
	})
	if k < 0 {
		f.all = true
		return
	}
	if !slices.Contains(f.keys, s[k].Key) {
		f.keys = append(f.keys, s[k].Key)
	}
	for _, value := range s[k].Values {
		f.labels[label{s[k].Key, value}] = true
	}
}

func (f *labelFilter) passes(pod *corev1.Pod) bool {
	return f.all || slices.ContainsFunc(f.keys, func(key string) bool {
		if key == controllerMark {
			return f.labels[label{key, controllerOf(pod).name}]
		}
		return f.labels[label{key, pod.Labels[key]}]
	})
}

// copyLabels gives a task those of its pod's labels that the rules read, unless no rule can select it.
func (f *labelFilter) copyLabels(t *place.Task, pod *corev1.Pod) {
	if !f.passes(pod) {
		return
	}
	for key, value := range labelsOf(pod) {
		if f.read[key] {
			addLabel(t, key, value)
		}
	}
}
