package kubernetes

import (
	"fmt"
	"slices"
	"strconv"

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

// add adds a task's rule. If the rule selects no subjects of its own, the task becomes one.
func (s *ruleSet) add(t *place.Task, r place.Rule) {
	mark := s.markOf(r)
	if r.Tasks == nil {
		addMark(t, mark)
	}
}

// markOf adds a rule unless there is one like it, and returns the mark of its subjects.
func (s *ruleSet) markOf(r place.Rule) string {
	key := ruleKey(&r)
	if s.marks[key] == "" {
		s.marks[key] = fmt.Sprint(taskMarkPrefix, "rule ", len(s.list))
		if r.Tasks == nil {
			r.Tasks = place.Match(s.marks[key])
		}
		limitsSharing := r.Kind == place.Apart || r.Kind == place.AtMost
		if limitsSharing && r.Key != "" { // Kubernetes lets any pods onto a node that lacks the topology key
			r.Nodes = place.Match(r.Key)
		}
		s.list = append(s.list, r)
	}
	return s.marks[key]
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

// addRulesOfFreePods adds the rules of all tasks so far, which are the free ones.
func (c *converter) addRulesOfFreePods(replicas map[controller]int) {
	spreads := newSpreader(c, replicas)
	preferences := map[string][]place.Rule{} // by filterKey
	for i, pod := range c.Pods {
		key := filterKey(pod)
		if _, known := preferences[key]; !known {
			preferences[key] = slices.Concat(c.preferredNodeRules(pod), c.taintRules(pod))
		}
		rules := slices.Concat(c.antiAffinityRules(pod, nil), c.affinityRules(pod), spreads.rulesOf(pod, key),
			gangRules(pod), portRules(pod), preferences[key])
		for _, r := range rules {
			c.rules.add(&c.Problem.Tasks[i], r)
		}
	}
}
