package consolidate

import (
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// A ruleIndex says which tasks each rule of a problem selects, and the other way round.
type ruleIndex struct {
	members [][]role // by rule
	roles   [][]role // by task
}

// A role is a task's part in a rule.
type role struct {
	rule, task     int
	subject, other bool
}

func newRuleIndex(p *place.Problem) *ruleIndex {
	x := &ruleIndex{members: make([][]role, len(p.Rules)), roles: make([][]role, len(p.Tasks))}
	labels := newLabelIndex(p.Tasks)
	for k, r := range p.Rules {
		others := r.Others
		if len(others) == 0 {
			others = r.Tasks
		}
		candidates := slices.Concat(labels.candidates(r.Tasks), labels.candidates(others))
		slices.Sort(candidates)
		for _, i := range slices.Compact(candidates) {
			has := p.Tasks[i].Labels
			m := role{rule: k, task: i, subject: r.Tasks.Matches(has), other: others.Matches(has)}
			if m.subject || m.other {
				x.members[k] = append(x.members[k], m)
				x.roles[i] = append(x.roles[i], m)
			}
		}
	}
	return x
}

// rulesOf returns, in order, the rules that select any of some tasks.
func (x *ruleIndex) rulesOf(tasks []int) (rules []int) {
	for _, i := range tasks {
		for _, m := range x.roles[i] {
			rules = append(rules, m.rule)
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// A labelIndex lists the tasks that have each label.
type labelIndex struct {
	all       []int
	withKey   map[string][]int
	withValue map[[2]string][]int
}

func newLabelIndex(tasks []place.Task) *labelIndex {
	x := &labelIndex{withKey: map[string][]int{}, withValue: map[[2]string][]int{}}
	for i := range tasks {
		x.all = append(x.all, i)
		for key, value := range tasks[i].Labels {
			x.withKey[key] = append(x.withKey[key], i)
			x.withValue[[2]string{key, value}] = append(x.withValue[[2]string{key, value}], i)
		}
	}
	return x
}

// candidates returns a short list that has all the tasks that a selector matches.
func (x *labelIndex) candidates(s place.Selector) []int {
	fewest := x.all
	for _, r := range s {
		tasks := x.withKey[r.Key]
		if len(r.Values) == 1 {
			tasks = x.withValue[[2]string{r.Key, r.Values[0]}]
		}
		if !r.Not && len(tasks) < len(fewest) {
			fewest = tasks
		}
	}
	return fewest
}
