package place

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// An index is a valid problem's names and selectors, turned into numbers. The check of a plan and the search for one both
// rest on it, and have no other code in common.
type index struct {
	nodes                map[string]int
	taskNames, nodeNames []string
	current, pin         []int // by task; -1 for none

	resources  []string // those that tasks demand
	resourceOf map[string]int
	needs      []model.Need // of all tasks, one after another
	needsEnd   []int
	held       []float64 // by node: the sum of its tasks' demands, to rule out overflow

	members [][]member // by rule, and by task
}

// A member is a task that a rule selects.
type member struct {
	task           int
	subject, other bool
}

func newIndex(p *Problem) *index {
	n := len(p.Tasks)
	return &index{
		nodes: make(map[string]int, len(p.Nodes)), taskNames: make([]string, n), nodeNames: make([]string, len(p.Nodes)),
		current: make([]int, n), pin: make([]int, n), resourceOf: map[string]int{},
		needs: make([]model.Need, 0, 2*n), needsEnd: make([]int, n+1), held: make([]float64, len(p.Nodes)),
	}
}

func (x *index) demand(task int) []model.Need { return x.needs[x.needsEnd[task]:x.needsEnd[task+1]] }

func (x *index) addTask(p *Problem, i int) error {
	t := &p.Tasks[i]
	if x.taskNames[i] = t.Name; !x.addDemand(t.Demand) {
		return checkAmounts("Demand", t.Demand)
	}
	x.needsEnd[i+1], x.current[i], x.pin[i] = len(x.needs), items.None, items.None
	if t.Current != "" {
		j, known := x.nodes[t.Current]
		if !known {
			return fmt.Errorf("its Current is %q, want the name of a node, or \"\" if that has left", t.Current)
		}
		for _, need := range x.demand(i) {
			x.held[j] += float64(need.Amount)
		}
		if x.current[i] = j; x.held[j] > 1<<61 {
			return fmt.Errorf("the tasks on %q demand over 2⁶¹ in all, want at most that", t.Current)
		}
		if err := checkCards("CurrentDevices", t.CurrentDevices, t, &p.Nodes[j]); err != nil {
			return err
		}
	} else if len(t.CurrentDevices) > 0 {
		return errors.New("it has CurrentDevices and no Current, want both or neither")
	}
	if t.Pin == t.Current {
		x.pin[i] = x.current[i]
	} else if t.Pin != "" {
		x.pin[i] = x.nodes[t.Pin]
		return items.CheckPin(t.Pin, x.nodes)
	}
	return nil
}

// addDemand reports whether the amounts are in range. New resources are numbered by name, so that a map's order changes no plan.
func (x *index) addDemand(demand map[string]int64) bool {
	first := len(x.needs)
	if len(x.resources) <= len(demand)+2 { // to look the usual few up is quicker than to go through the map
		for r, name := range x.resources {
			if amount := demand[name]; amount > 0 && amount <= mostAmount {
				x.needs = append(x.needs, model.Need{Resource: r, Amount: amount})
			}
		}
		if len(x.needs)-first == len(demand) {
			return true
		}
		x.needs = x.needs[:first]
	}
	var unknown []string
	for name, amount := range demand {
		if amount < 0 || amount > mostAmount {
			return false
		}
		if r, known := x.resourceOf[name]; amount > 0 && known {
			x.needs = append(x.needs, model.Need{Resource: r, Amount: amount})
		} else if amount > 0 {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	for _, name := range unknown {
		x.needs = append(x.needs, model.Need{Resource: len(x.resources), Amount: demand[name]})
		x.resourceOf[name], x.resources = len(x.resources), append(x.resources, name)
	}
	slices.SortFunc(x.needs[first:], func(a, b model.Need) int { return a.Resource - b.Resource })
	return true
}

// addRules finds each rule's members. A selector is tried only on the tasks that have a label that it asks for.
func (x *index) addRules(p *Problem) {
	type label struct {
		value    string
		whatever bool
	}
	wanted := map[string]map[label][]*[]int{} // the lists of candidates that a label adds a task to
	candidates := make([][2][]int, len(p.Rules))
	var everyone []*[]int
	for k := range p.Rules {
		for side, s := range []Selector{p.Rules[k].Tasks, p.Rules[k].Others} {
			list, at := &candidates[k][side], slices.IndexFunc(s, func(r Requirement) bool { return !r.Not })
			if at < 0 {
				if side == 0 || len(s) > 0 {
					everyone = append(everyone, list)
				}
				continue
			}
			if wanted[s[at].Key] == nil {
				wanted[s[at].Key] = map[label][]*[]int{}
			}
			lists := wanted[s[at].Key]
			for _, value := range slices.Compact(slices.Sorted(slices.Values(s[at].Values))) {
				lists[label{value: value}] = append(lists[label{value: value}], list)
			}
			if len(s[at].Values) == 0 {
				lists[label{whatever: true}] = append(lists[label{whatever: true}], list)
			}
		}
	}
	keys := slices.Collect(maps.Keys(wanted))
	for i := 0; i < len(p.Tasks) && len(p.Rules) > 0; i++ {
		add := func(lists []*[]int) {
			for _, list := range lists {
				*list = append(*list, i)
			}
		}
		add(everyone)
		labels := p.Tasks[i].Labels
		note := func(key string) {
			if value, has := labels[key]; has && wanted[key] != nil {
				add(wanted[key][label{value: value}])
				add(wanted[key][label{whatever: true}])
			}
		}
		if len(keys) <= len(labels) {
			for _, key := range keys {
				note(key)
			}
		} else {
			for key := range labels {
				note(key)
			}
		}
	}

	x.members = make([][]member, len(p.Rules))
	for k := range p.Rules {
		r := &p.Rules[k]
		for _, i := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(candidates[k][0], candidates[k][1])))) {
			subject := r.Tasks.Matches(p.Tasks[i].Labels)
			if other := len(r.Others) == 0 && subject || len(r.Others) > 0 && r.Others.Matches(p.Tasks[i].Labels); subject || other {
				x.members[k] = append(x.members[k], member{i, subject, other})
			}
		}
	}
}

func (t *Task) value() float64 { return cmp.Or(t.Value, 1) }
