package kubernetes

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// The most that each kind of preference weighs for one pod. kube-scheduler scales each kind's scores to 100, and its
// default profile multiplies them by 3 or 2.
const (
	taintWeight        = 300
	nodeAffinityWeight = 200
	podAffinityWeight  = 200
	spreadWeight       = 200
)

// A ruleSet holds each rule once, however many pods have it.
type ruleSet struct {
	list  []place.Rule
	marks map[string]string // the mark of each rule's subjects, by the rule's key
}

// add adds a rule unless there is one like it. If the rule selects no subjects of its own, the task becomes one.
func (s *ruleSet) add(t *place.Task, r place.Rule) {
	key := ruleKey(&r)
	mark, known := s.marks[key]
	if !known {
		mark = fmt.Sprint("subject of ", len(s.list))
		s.marks[key] = mark
		s.list = append(s.list, r)
		if r.Tasks == nil {
			s.list[len(s.list)-1].Tasks = place.Match(mark)
		}
	}
	if r.Tasks == nil {
		addMark(t, mark)
	}
}

// addFixed adds a rule of a fixed pod. Unless a free pod has the same, it need only count free pods as its others.
func (s *ruleSet) addFixed(t *place.Task, r place.Rule) {
	if _, known := s.marks[ruleKey(&r)]; !known {
		r.Others = slices.Concat(r.Others, place.Match(freeMark))
	}
	s.add(t, r)
}

// ruleKey is equal for rules that say the same. It is made for every rule of every pod, so it avoids fmt.
func ruleKey(r *place.Rule) string {
	key := make([]byte, 0, 256)
	addNumber := func(n int) { key = append(strconv.AppendInt(key, int64(n), 10), ' ') }
	addText := func(text string) {
		addNumber(len(text))
		key = append(key, text...)
	}

	addText(r.Name)
	addText(r.Key)
	for _, n := range [...]int{int(r.Kind), r.MaxSkew, r.MinDomains, r.Limit} {
		addNumber(n)
	}
	for _, selector := range [...]place.Selector{r.Tasks, r.Others, r.Nodes} {
		addNumber(len(selector))
		for _, requirement := range selector {
			addText(requirement.Key)
			key = strconv.AppendBool(key, requirement.Not)
			addNumber(len(requirement.Values))
			for _, value := range requirement.Values {
				addText(value)
			}
		}
	}
	return string(strconv.AppendFloat(key, r.Weight, 'b', -1, 64))
}

func (c *converter) addRulesOfFreePods() {
	spreads := newSpreader(c)
	preferences := map[string][]place.Rule{} // by filterKey
	for i, pod := range c.Pods {
		t := &c.Problem.Tasks[i]
		if !isFree(t) {
			continue
		}
		key := filterKey(pod)
		if _, known := preferences[key]; !known {
			preferences[key] = slices.Concat(c.preferredNodeRules(pod), c.taintRules(pod))
		}
		rules := slices.Concat(c.antiAffinityRules(pod, nil), c.affinityRules(pod), spreads.rulesOf(pod, key),
			gangRules(pod), portRules(pod), preferences[key])
		for _, r := range rules {
			c.rules.add(t, r)
		}
	}
}

// addRulesOfFixedPods adds the anti-affinity that keeps free pods away from fixed ones. Of the daemons, it makes tasks of
// those that have such a rule, or that a rule selects.
func (c *converter) addRulesOfFixedPods(daemons []*corev1.Pod) {
	freeLabels := labelSet{}
	for i, pod := range c.Pods {
		if isFree(&c.Problem.Tasks[i]) {
			for key, value := range pod.Labels {
				freeLabels[label{key, value}] = true
			}
		}
	}

	selected := map[string]bool{} // by labels, which a DaemonSet's pods share
	for _, pod := range daemons {
		labels := labelsOf(pod)
		key := fmt.Sprint(labels)
		if _, known := selected[key]; !known {
			selected[key] = slices.ContainsFunc(c.rules.list, func(r place.Rule) bool {
				return r.Tasks.Matches(labels) || len(r.Others) > 0 && r.Others.Matches(labels)
			})
		}
		if selected[key] || len(c.antiAffinityRules(pod, freeLabels)) > 0 {
			c.addTask(pod, false)
		}
	}

	for i, pod := range c.Pods {
		if t := &c.Problem.Tasks[i]; !isFree(t) {
			for _, r := range c.antiAffinityRules(pod, freeLabels) {
				c.rules.addFixed(t, r)
			}
		}
	}
}
