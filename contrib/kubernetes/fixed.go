package kubernetes

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// freeTasks holds the tasks that may be placed or moved, for the rules of other pods to select from.
type freeTasks struct {
	tasks  []int
	labels []map[string]string // of each
	union  labelSet
	marks  map[string]string // the mark of each set of them, by the set as text
}

// addRulesOfFixedPods adds the anti-affinity that keeps free pods away from fixed ones.
func (c *converter) addRulesOfFixedPods(daemons []*corev1.Pod) {
	free := &freeTasks{union: labelSet{}, marks: map[string]string{}}
	for i, pod := range c.Pods {
		if !isFree(&c.Problem.Tasks[i]) {
			continue
		}
		free.tasks = append(free.tasks, i)
		free.labels = append(free.labels, labelsOf(pod))
		for key, value := range pod.Labels {
			free.union[label{key, value}] = true
		}
	}
	c.addDaemons(daemons, free.union)

	marks := map[string]string{} // by the rule's key; "" if the rule does not matter
	for i, pod := range c.Pods {
		if isFree(&c.Problem.Tasks[i]) {
			continue
		}
		for _, r := range c.antiAffinityRules(pod, free.union) {
			key := ruleKey(&r)
			if _, known := marks[key]; !known {
				marks[key] = c.addFixedRule(r, free)
			}
			if marks[key] != "" {
				addMark(&c.Problem.Tasks[i], marks[key])
			}
		}
	}
}

// addFixedRule returns the mark of a rule's subjects, or "" if it selects no free task. Unless a free pod has the same
// rule, only the free tasks that it selects matter. So the rules that select the same ones become one.
func (c *converter) addFixedRule(r place.Rule, free *freeTasks) string {
	if mark, known := c.rules.marks[ruleKey(&r)]; known {
		return mark
	}
	var selected []int
	for k, i := range free.tasks {
		if r.Others.Matches(free.labels[k]) {
			selected = append(selected, i)
		}
	}
	if len(selected) == 0 {
		return ""
	}

	set := fmt.Sprint(selected)
	if free.marks[set] == "" {
		free.marks[set] = fmt.Sprint(taskMarkPrefix, "set ", len(free.marks))
		for _, i := range selected {
			addMark(&c.Problem.Tasks[i], free.marks[set])
		}
	}
	r.Others = place.Match(free.marks[set])
	return c.rules.markOf(r)
}

// addDaemons makes tasks of the daemons that a rule selects, or that may keep a free pod away.
func (c *converter) addDaemons(daemons []*corev1.Pod, free labelSet) {
	wanted := newLabelFilter(c.rules.list)
	selected := map[string]bool{} // by labels, which a DaemonSet's pods share
	isSelected := func(pod *corev1.Pod) bool {
		labels := labelsOf(pod)
		key := fmt.Sprint(labels)
		if _, known := selected[key]; !known {
			selected[key] = slices.ContainsFunc(c.rules.list, func(r place.Rule) bool {
				return r.Tasks.Matches(labels) || len(r.Others) > 0 && r.Others.Matches(labels)
			})
		}
		return selected[key]
	}
	for _, pod := range daemons {
		if wanted.passes(pod) && isSelected(pod) || len(c.antiAffinityRules(pod, free)) > 0 {
			c.addTask(pod, false)
		}
	}
}
