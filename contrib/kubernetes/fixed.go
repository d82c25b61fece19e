package kubernetes

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// A fixer adds the pods that stay where they are, once the free ones and their rules are in. A fixed pod matters by its
// requests, by the rules that select it, and by its anti-affinity to free pods.
type fixer struct {
	*converter
	wanted *labelFilter

	freeLabels []map[string]string // by free task
	union      labelSet            // of those

	setMarks  map[string]string // the mark of each set of free tasks, by the set as text
	ruleMarks map[string]string // the mark of each fixed pod's rule, by its key; "" if it selects no free task
	selected  map[string]bool   // whether a rule selects a daemon, by its labels as text
}

// addFixed does all that it does for a pod in one go, since most of the time goes into fetching pods from memory.
func (c *converter) addFixed(pods, daemons []*corev1.Pod) {
	f := &fixer{
		converter: c, wanted: newLabelFilter(c.rules.list), union: labelSet{},
		setMarks: map[string]string{}, ruleMarks: map[string]string{}, selected: map[string]bool{},
	}
	for i, pod := range c.Pods {
		f.wanted.copyLabels(&c.Problem.Tasks[i], pod)
		f.freeLabels = append(f.freeLabels, maps.Collect(labelsOf(pod)))
		for key, value := range pod.Labels {
			f.union[label{key, value}] = true
		}
	}

	for _, pod := range pods {
		f.add(pod, f.marksOf(pod))
	}
	for _, pod := range daemons {
		if marks := f.marksOf(pod); len(marks) > 0 || f.isSelected(pod) {
			f.add(pod, marks)
		}
	}
}

func (f *fixer) add(pod *corev1.Pod, marks []string) {
	t := f.addTask(pod, false)
	f.wanted.copyLabels(t, pod)
	for _, mark := range marks {
		addMark(t, mark)
	}
}

// marksOf adds those of a pod's rules that keep a free pod away, and returns their marks.
func (f *fixer) marksOf(pod *corev1.Pod) (marks []string) {
	for _, r := range f.antiAffinityRules(pod, f.union) {
		key := ruleKey(&r)
		mark, known := f.ruleMarks[key]
		if !known {
			mark = f.addRule(r, key)
			f.ruleMarks[key] = mark
		}
		if mark != "" {
			marks = append(marks, mark)
		}
	}
	return marks
}

// addRule returns the mark of a rule's subjects, or "" if it selects no free task. Unless a free pod has the same rule,
// only the free tasks that it selects matter. So the rules that select the same ones become one.
func (f *fixer) addRule(r place.Rule, key string) string {
	if mark, known := f.rules.marks[key]; known {
		return mark
	}
	var selected []int
	for i, labels := range f.freeLabels {
		if r.Others.Matches(labels) {
			selected = append(selected, i)
		}
	}
	if len(selected) == 0 {
		return ""
	}

	set := fmt.Sprint(selected)
	if f.setMarks[set] == "" {
		f.setMarks[set] = fmt.Sprint(taskMarkPrefix, "set ", len(f.setMarks))
		for _, i := range selected {
			addMark(&f.Problem.Tasks[i], f.setMarks[set])
		}
	}
	r.Others = place.Match(f.setMarks[set])
	return f.rules.markOf(r)
}

func (f *fixer) isSelected(daemon *corev1.Pod) bool {
	if !f.wanted.passes(daemon) {
		return false
	}
	labels := maps.Collect(labelsOf(daemon))
	key := fmt.Sprint(labels)
	if _, known := f.selected[key]; !known {
		f.selected[key] = slices.ContainsFunc(f.rules.list, func(r place.Rule) bool {
			return r.Tasks.Matches(labels) || len(r.Others) > 0 && r.Others.Matches(labels)
		})
	}
	return f.selected[key]
}
