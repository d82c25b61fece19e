package place

import (
	"slices"

	"github.com/metasched/metasched"
)

// mostMembers limits the sum, over the rules, of the tasks that each selects.
const mostMembers = 50_000_000

// A member is a task that a rule selects: as one of its subjects, as one of its others, or as both.
type member struct {
	index          int32 // of the task; narrow, since there may be many members
	subject, other bool
}

func (m member) task() int { return int(m.index) }

// findMembers returns each rule's members, in the order of the tasks.
func findMembers(p *Problem) ([][]member, error) {
	if len(p.Rules) == 0 {
		return nil, nil
	}
	labels := newLabelIndex(p)
	members := make([][]member, len(p.Rules))
	total := 0
	for k := range p.Rules {
		r := &p.Rules[k]
		subjects := labels.selectTasks(r.Tasks)
		others := subjects
		if len(r.Others) > 0 {
			others = labels.selectTasks(r.Others)
		}
		members[k] = mergeMembers(subjects, others)

		total += len(members[k])
		if total > mostMembers {
			return nil, metasched.Invalidf("place: the rules up to %s select over 50 million tasks in all, "+
				"want at most that", p.rule(k))
		}
	}
	return members, nil
}

// mergeMembers merges two sorted lists of tasks.
func mergeMembers(subjects, others []int32) []member {
	members := make([]member, 0, max(len(subjects), len(others)))
	for len(subjects) > 0 || len(others) > 0 {
		m := member{
			subject: len(others) == 0 || len(subjects) > 0 && subjects[0] <= others[0],
			other:   len(subjects) == 0 || len(others) > 0 && others[0] <= subjects[0],
		}
		if m.subject {
			m.index = subjects[0]
			subjects = subjects[1:]
		}
		if m.other {
			m.index = others[0]
			others = others[1:]
		}
		members = append(members, m)
	}
	return members
}

// A labelIndex is an inverted index from the labels that rules ask for to the tasks that have them. A selector is
// matched only against the tasks that meet its rarest requirement.
type labelIndex struct {
	tasks []Task
	byKey map[string]*postings
	keys  []string           // the keys of byKey
	known map[string][]int32 // the results so far for the selectors that took a search, by their keys
}

// postings lists, in order, the tasks that have one label.
type postings struct {
	anyValue  []int32
	withValue map[string]*[]int32 // only the values that a rule asks for
}

func newLabelIndex(p *Problem) *labelIndex {
	x := &labelIndex{tasks: p.Tasks, byKey: map[string]*postings{}, known: map[string][]int32{}}
	for k := range p.Rules {
		x.addKeys(p.Rules[k].Tasks)
		x.addKeys(p.Rules[k].Others)
	}
	for i := range p.Tasks {
		x.addTask(int32(i), p.Tasks[i].Labels)
	}
	return x
}

// addKeys makes room for the labels that a selector asks for.
func (x *labelIndex) addKeys(s Selector) {
	for _, r := range s {
		if r.Not {
			continue
		}
		if x.byKey[r.Key] == nil {
			x.byKey[r.Key] = &postings{withValue: map[string]*[]int32{}}
			x.keys = append(x.keys, r.Key)
		}
		for _, value := range r.Values {
			x.byKey[r.Key].withValue[value] = new([]int32)
		}
	}
}

// addTask enters the next task. It goes through the index's keys or through the task's labels, whichever are fewer.
func (x *labelIndex) addTask(task int32, labels map[string]string) {
	if len(labels) < len(x.keys) {
		for key, value := range labels {
			x.addLabel(task, key, value)
		}
		return
	}
	for _, key := range x.keys {
		if value, has := labels[key]; has {
			x.addLabel(task, key, value)
		}
	}
}

func (x *labelIndex) addLabel(task int32, key, value string) {
	p := x.byKey[key]
	if p == nil {
		return
	}
	p.anyValue = append(p.anyValue, task)
	if list := p.withValue[value]; list != nil {
		*list = append(*list, task)
	}
}

// selectTasks returns, in order, the tasks that match a selector. The caller must not change the list.
func (x *labelIndex) selectTasks(s Selector) []int32 {
	if len(s) == 1 && !s[0].Not {
		return x.tasksMeeting(&s[0])
	}
	key := s.key()
	if tasks, ok := x.known[key]; ok {
		return tasks
	}

	var tasks []int32
	for _, i := range x.candidates(s) {
		if s.Matches(x.tasks[i].Labels) {
			tasks = append(tasks, i)
		}
	}
	x.known[key] = tasks
	return tasks
}

// candidates returns the tasks that meet a selector's rarest requirement, or all if it asks for no label.
func (x *labelIndex) candidates(s Selector) []int32 {
	var rarest *Requirement
	for k := range s {
		if r := &s[k]; !r.Not && (rarest == nil || x.count(r) < x.count(rarest)) {
			rarest = r
		}
	}
	if rarest != nil {
		return x.tasksMeeting(rarest)
	}

	all := make([]int32, len(x.tasks))
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// count returns how many tasks meet a requirement for a label, or more if it repeats a value.
func (x *labelIndex) count(r *Requirement) (tasks int) {
	p := x.byKey[r.Key]
	if len(r.Values) == 0 {
		return len(p.anyValue)
	}
	for _, value := range r.Values {
		tasks += len(*p.withValue[value])
	}
	return tasks
}

// tasksMeeting returns, in order, the tasks that meet a requirement for a label.
func (x *labelIndex) tasksMeeting(r *Requirement) (tasks []int32) {
	p := x.byKey[r.Key]
	switch len(r.Values) {
	case 0:
		return p.anyValue
	case 1:
		return *p.withValue[r.Values[0]]
	}
	for _, value := range r.Values {
		tasks = append(tasks, *p.withValue[value]...)
	}
	slices.Sort(tasks)
	return slices.Compact(tasks)
}
