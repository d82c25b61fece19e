package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Validate returns an error that matches [metasched.ErrInvalid] and names the first item that is out
// of range, an unknown parent, or the tasks on a cycle. It does not call the problem's funcs, and so
// leaves a task that fits no node to the planners. Everything that takes a Problem calls it.
func (p Problem) Validate() error {
	_, err := p.resolve()
	return err
}

// resolve validates p, and returns its graph.
func (p *Problem) resolve() (*graph, error) {
	if err := p.checkSettings(); err != nil {
		return nil, metasched.Invalidf("workflow: the problem: %w", err)
	}

	nodes := make(map[string]int, len(p.Nodes))
	for j := range p.Nodes {
		n := &p.Nodes[j]
		nameErr := items.Claim(nodes, n.Name, j, "node")
		if err := cmp.Or(nameErr, p.checkNode(n)); err != nil {
			return nil, metasched.Invalidf("workflow: %s: %w", p.describeNode(j), err)
		}
	}

	tasks := make(map[string]int, len(p.Tasks))
	for i := range p.Tasks {
		t := &p.Tasks[i]
		nameErr := items.Claim(tasks, t.Name, i, "task")
		if err := cmp.Or(nameErr, p.checkTask(t, nodes)); err != nil {
			return nil, p.invalidTask(i, err)
		}
	}
	if err := cmp.Or(p.checkResourcesOfModes(), p.checkSpending()); err != nil {
		return nil, err
	}
	return newGraph(p, tasks, nodes)
}

func (p *Problem) checkSettings() error {
	o := &p.Objective
	hasFunc := p.Time != nil || o.Cost != nil
	if hasFunc && len(p.Nodes) == 0 {
		return errors.New("it has a Time or Cost func and no Nodes, want a node to call it for")
	}
	return cmp.Or(
		checkTime("Now", p.Now),
		items.CheckAmounts("Shared", p.Shared),
		items.CheckAmounts("Budgets", p.Budgets),
		checkDistinct("Budgets", p.Budgets, "Shared", p.Shared),
		p.checkSharedPeriods(),
		checkWeight("Objective.Makespan", weightOr1(o.Makespan)),
		checkWeight("Objective.Tardiness", weightOr1(o.Tardiness)),
		checkWeight("Objective.Response", o.Response),
		checkWeight("Objective.Risk", o.Risk),
		checkWeight("Objective.MoveThreshold", weightOr1(o.MoveThreshold)),
	)
}

func (p *Problem) checkNode(n *Node) error {
	return cmp.Or(
		checkPeriods("Unavailable", n.Unavailable),
		checkSetups(n.Setups),
		checkDistinct("Capacity", n.Capacity, "Shared", p.Shared),
		checkDistinct("Capacity", n.Capacity, "Budgets", p.Budgets),
		items.CheckNode(n.Speed, n.Bandwidth, n.Slots),
		items.CheckAmounts("Capacity", n.Capacity),
		items.Within("Failures", n.Failures.Validate()),
		items.Within("Link", n.Link.Validate()),
	)
}

func (p *Problem) checkSharedPeriods() error {
	for _, resource := range slices.Sorted(maps.Keys(p.Unavailable)) {
		if _, shared := p.Shared[resource]; !shared {
			return fmt.Errorf("its Unavailable has %q, want only resources of Shared", resource)
		}
		if err := checkPeriods(fmt.Sprintf("Unavailable[%q]", resource), p.Unavailable[resource]); err != nil {
			return err
		}
	}
	return nil
}

func checkPeriods(field string, periods []Period) error {
	for k, period := range periods {
		if want := period.fault(); want != "" {
			return fmt.Errorf("its %s[%d] is from %v to %v, want %s", field, k, period.Start, period.End, want)
		}
	}
	return nil
}

// fault returns what a malformed period lacks, in words that follow "want". It returns "" for a valid period.
func (p Period) fault() string {
	switch {
	case p.End < p.Start:
		return "an End of at least Start"
	case p.Every == 0:
		return ""
	case p.Start <= -model.Horizon || p.End >= model.Horizon:
		return "times within " + horizonInWords + " of 0, since it has an Every"
	case p.Every <= p.End-p.Start || p.Every >= model.Horizon:
		return fmt.Sprintf("an Every that is longer than that and below %s, not %v", horizonInWords, p.Every)
	}
	return ""
}

func checkSetups(setups []Setup) error {
	seen := make(map[kindPair]bool, len(setups))
	for _, s := range setups {
		kinds := kindPair{from: s.From, to: s.To}
		if seen[kinds] {
			return fmt.Errorf("it has two Setups from %q to %q, want one", s.From, s.To)
		}
		seen[kinds] = true

		if err := checkTime("Duration", s.Duration); err != nil {
			return fmt.Errorf("its Setup from %q to %q: %w", s.From, s.To, err)
		}
	}
	return nil
}

// checkDistinct checks that a field names no resource that another field, of the problem, names too.
func checkDistinct(field string, amounts map[string]int64, otherField string, others map[string]int64) error {
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		if _, found := others[resource]; found {
			return fmt.Errorf("its %s has %q, as Problem.%s does, want it in only one of them",
				field, resource, otherField)
		}
	}
	return nil
}

func (p *Problem) checkTask(t *Task, nodes map[string]int) error {
	for _, d := range t.After {
		if d.Bytes < 0 {
			return fmt.Errorf("its Bytes from %q are %d, want at least 0", d.Task, d.Bytes)
		}
		if err := checkTime("Lag", d.Lag); err != nil {
			return fmt.Errorf("its dependency on %q: %w", d.Task, err)
		}
	}
	return cmp.Or(
		checkNotTooEarly("Due", t.Due),
		checkNotTooEarly("Deadline", t.Deadline),
		p.checkModes(t),
		checkTime("Duration", t.Duration),
		checkTime("Release", t.Release),
		checkWeight("DueWeight", t.DueWeight),
		items.CheckTimes(t.Times, len(p.Nodes), p.Time != nil),
		items.CheckPin(t.Pin, nodes),
		items.CheckAmounts("Demand", t.Demand),
		items.Within("Begun", p.checkAttempt(t.Begun, nodes)),
	)
}

func checkNotTooEarly(field string, moment *time.Duration) error {
	if moment != nil && *moment < -model.Horizon {
		return fmt.Errorf("its %s is %v, want at most %s ago", field, *moment, horizonInWords)
	}
	return nil
}

func (p *Problem) checkModes(t *Task) error {
	if len(t.Modes) > 0 && (t.Duration != 0 || len(t.Times) > 0) {
		return errors.New("it has Modes and a Duration or Times of its own, want those only in its modes")
	}
	if t.Begun != nil && (t.Begun.Mode < 0 || t.Begun.Mode >= t.modeCount()) {
		return fmt.Errorf("its Begun.Mode is %d, want 0 to %d", t.Begun.Mode, t.modeCount()-1)
	}

	for k := range t.Modes {
		mode := &t.Modes[k]
		err := cmp.Or(
			checkTime("Duration", mode.Duration),
			items.CheckTimes(mode.Times, len(p.Nodes), false),
			items.CheckAmounts("Demand", mode.Demand),
		)
		if err != nil {
			return fmt.Errorf("its Modes[%d]: %w", k, err)
		}
	}
	return nil
}

// checkSpending checks that all demands for a budget, in all modes, have a sum that cannot overflow.
func (p *Problem) checkSpending() error {
	const most = 1 << 62
	if len(p.Budgets) == 0 {
		return nil
	}

	sums := map[string]float64{}
	for i := range p.Tasks {
		for mode := range p.Tasks[i].modeCount() {
			for resource, amount := range p.Tasks[i].demand(mode) {
				sums[resource] += float64(amount)
			}
		}
	}
	for _, budget := range slices.Sorted(maps.Keys(p.Budgets)) {
		if sums[budget] > most {
			return metasched.Invalidf("workflow: the demands for the budget %q add up to %.3g, want at most %.3g",
				budget, sums[budget], float64(most))
		}
	}
	return nil
}

func (p *Problem) checkAttempt(a *Attempt, nodes map[string]int) error {
	if a == nil {
		return nil
	}

	j, known := nodes[a.Node]
	needsNoNode := len(p.Nodes) == 0 && a.Node == ""
	switch {
	case !known && !needsNoNode:
		return fmt.Errorf("its Node is %q, want the name of a node; keep one that has left, as Closed", a.Node)
	case known && (a.Slot < 0 || a.Slot >= p.Nodes[j].slots()):
		return fmt.Errorf("its Slot is %d, want 0 to %d", a.Slot, p.Nodes[j].slots()-1)
	case a.Start < 0 || a.Start > p.latestStart():
		return fmt.Errorf("its Start is %v, want 0 to Problem.Now, which is %v, or a little after", a.Start, p.Now)
	case a.Finish != nil && *a.Finish < a.Start:
		return fmt.Errorf("its Finish is %v, want at least its Start, which is %v", *a.Finish, a.Start)
	case a.Finish != nil:
		return checkTime("Finish", *a.Finish)
	}
	return nil
}

func checkTime(field string, d time.Duration) error {
	if d < 0 || d >= model.Horizon {
		return fmt.Errorf("its %s is %v, want 0 to %s", field, d, horizonInWords)
	}
	return nil
}

func checkWeight(field string, weight float64) error {
	inRange := weight >= 0 && weight <= timing.MaxCost // false for NaN
	if !inRange {
		return fmt.Errorf("its %s is %v, want 0 to %v", field, weight, timing.MaxCost)
	}
	return nil
}

// checkResourcesOfModes refuses a mode that demands a resource of which the problem knows nothing. A misspelt name would
// otherwise rule the mode out without a word. Once work is under way, the nodes that had the resource may have gone.
func (p *Problem) checkResourcesOfModes() error {
	if p.Now > 0 {
		return nil
	}
	known := p.resourceNames()
	for i := range p.Tasks {
		for k, mode := range p.Tasks[i].Modes {
			for _, resource := range slices.Sorted(maps.Keys(mode.Demand)) {
				if mode.Demand[resource] > 0 && !known[resource] {
					const text = "its Modes[%d] demands %q, want a resource that Shared, Budgets or " +
						"some node's Capacity lists, if only with 0"
					return p.invalidTask(i, fmt.Errorf(text, k, resource))
				}
			}
		}
	}
	return nil
}

// resourceNames returns the resources that the problem or any of its nodes lists.
func (p *Problem) resourceNames() map[string]bool {
	names := map[string]bool{}
	add := func(amounts map[string]int64) {
		for resource := range amounts {
			names[resource] = true
		}
	}
	add(p.Shared)
	add(p.Budgets)
	for j := range p.Nodes {
		add(p.Nodes[j].Capacity)
	}
	return names
}
