package place

import "slices"

// A member is a task that a rule selects: as one of its subjects, as one of its others, or as both.
type member struct {
	task           int
	subject, other bool
}

// findMembers returns each rule's members, in the order of the tasks.
func findMembers(p *Problem) [][]member {
	if len(p.Rules) == 0 {
		return nil
	}
	filter := newRuleFilter(p.Rules)
	for i := range p.Tasks {
		filter.addTask(i, p.Tasks[i].Labels)
	}

	members := make([][]member, len(p.Rules))
	for k := range p.Rules {
		r := &p.Rules[k]
		for _, i := range filter.candidates[k] {
			subject := r.Tasks.Matches(p.Tasks[i].Labels)
			other := subject
			if len(r.Others) > 0 {
				other = r.Others.Matches(p.Tasks[i].Labels)
			}
			if subject || other {
				members[k] = append(members[k], member{task: i, subject: subject, other: other})
			}
		}
	}
	return members
}

// A ruleFilter is an inverted index from labels to rules. It spares a rule's selectors the tasks that lack a label that
// they ask for.
type ruleFilter struct {
	byKey      map[string]*rulesByValue
	keys       []string // the keys of byKey
	everyTask  []int    // the rules with a selector that asks for no label
	candidates [][]int  // by rule: the tasks that it may select
}

// rulesByValue lists the rules that ask for one label.
type rulesByValue struct {
	withValue map[string][]int
	anyValue  []int
}

func newRuleFilter(rules []Rule) *ruleFilter {
	f := &ruleFilter{byKey: map[string]*rulesByValue{}, candidates: make([][]int, len(rules))}
	for k := range rules {
		f.addSelector(k, rules[k].Tasks)
		if len(rules[k].Others) > 0 {
			f.addSelector(k, rules[k].Others)
		}
	}
	return f
}

// addSelector files a rule under the first label that one of its selectors asks for.
func (f *ruleFilter) addSelector(rule int, s Selector) {
	first := slices.IndexFunc(s, func(r Requirement) bool { return !r.Not })
	if first < 0 {
		f.everyTask = append(f.everyTask, rule)
		return
	}

	key, values := s[first].Key, s[first].Values
	rules := f.byKey[key]
	if rules == nil {
		rules = &rulesByValue{withValue: map[string][]int{}}
		f.byKey[key] = rules
		f.keys = append(f.keys, key)
	}
	if len(values) == 0 {
		rules.anyValue = append(rules.anyValue, rule)
	}
	for _, value := range values {
		rules.withValue[value] = append(rules.withValue[value], rule)
	}
}

// addTask makes the next task a candidate of the rules that may select it. It goes through the filter's keys or through
// the task's labels, whichever are fewer.
func (f *ruleFilter) addTask(task int, labels map[string]string) {
	f.addCandidate(task, f.everyTask)
	if len(labels) < len(f.keys) {
		for key, value := range labels {
			f.addLabel(task, key, value)
		}
		return
	}
	for _, key := range f.keys {
		if value, has := labels[key]; has {
			f.addLabel(task, key, value)
		}
	}
}

func (f *ruleFilter) addLabel(task int, key, value string) {
	if rules := f.byKey[key]; rules != nil {
		f.addCandidate(task, rules.withValue[value])
		f.addCandidate(task, rules.anyValue)
	}
}

// addCandidate adds a task to the candidates of some rules, once to each.
func (f *ruleFilter) addCandidate(task int, rules []int) {
	for _, k := range rules {
		tasks := f.candidates[k]
		if listed := len(tasks) > 0 && tasks[len(tasks)-1] == task; !listed {
			f.candidates[k] = append(tasks, task)
		}
	}
}
