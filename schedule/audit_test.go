package schedule_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule"
)

// audit checks a plan of any size against the documentation, as plainly as it can be done.
func (o oracle) audit(plan schedule.Plan) error {
	if err := cmp.Or(o.auditRoom(plan), o.auditTimes(plan)); err != nil {
		return err
	}
	for _, figure := range []float64{plan.Objective, plan.Bound, plan.Risk, plan.RiskPrice, plan.Success, plan.SuccessShare, plan.Cost} {
		if !(figure >= 0 && figure < math.Inf(1)) {
			return fmt.Errorf("a figure is %v", figure)
		}
	}
	crowded := slices.ContainsFunc(plan.Unplaced, func(u schedule.Unplaced) bool { return u.Reason == schedule.CrowdedOut })
	if gap := plan.Gap(); plan.Bound > plan.Objective || !(gap >= 0) || crowded && gap == 0 {
		return fmt.Errorf("the objective is %v, the bound %v and the gap %v", plan.Objective, plan.Bound, gap)
	}
	return nil
}

// fits reports whether task i has room on node j beside the given tasks.
func (o oracle) fits(i, j int, others []int) bool {
	for resource, amount := range o.Tasks[i].Demand {
		left := o.Nodes[j].Capacity[resource] - o.Nodes[j].Used[resource]
		for _, k := range others {
			left -= o.Tasks[k].Demand[resource]
		}
		if amount > 0 && amount > left {
			return false
		}
	}
	return true
}

// auditRoom checks the capacities, and that no task is left out but for tasks that rank as high.
func (o oracle) auditRoom(plan schedule.Plan) error {
	on, unplaced := make([][]int, len(o.Nodes)), []schedule.Unplaced(nil)
	for i, j := range plan.Assignment {
		if j < 0 {
			unplaced = append(unplaced, schedule.Unplaced{Task: i, Reason: schedule.FitsNowhere})
		} else if on[j] = append(on[j], i); !o.fits(i, j, on[j][:len(on[j])-1]) {
			return fmt.Errorf("node %d is over capacity", j)
		}
	}
	for k, u := range unplaced {
		for j := range o.Nodes {
			if _, _, runs := o.pair(u.Task, j); !runs || !o.fits(u.Task, j, nil) {
				continue
			}
			unplaced[k].Reason = schedule.CrowdedOut
			if o.fits(u.Task, j, slices.DeleteFunc(slices.Clone(on[j]), func(i int) bool { return o.Tasks[i].Priority < o.Tasks[u.Task].Priority })) {
				return fmt.Errorf("task %d is left out, but node %d has room for it, or gives it to lower priorities", u.Task, j)
			}
		}
	}
	if !slices.EqualFunc(unplaced, plan.Unplaced, func(a, b schedule.Unplaced) bool { return a.Task == b.Task && a.Reason == b.Reason }) {
		return fmt.Errorf("the tasks left out are %v, want %v", plan.Unplaced, unplaced)
	}
	return nil
}

// auditTimes checks that each slot runs its tasks without a break, and the objective.
func (o oracle) auditTimes(plan schedule.Plan) error {
	var makespan time.Duration
	var response, costs float64
	for j, node := range o.Nodes {
		free := map[int]time.Duration{}
		for slot, at := range node.FreeAt {
			free[slot] = at
		}
		for placed := range plan.OnNode(j) {
			seconds, cost, runs := o.pair(placed.Task, j)
			switch {
			case !runs || placed.Slot < 0 || placed.Slot >= max(node.Slots, 1):
				return fmt.Errorf("%+v is not allowed", placed)
			case placed.Start != free[placed.Slot]:
				return fmt.Errorf("%+v does not start when its slot is free, at %v", placed, free[placed.Slot])
			case !near((placed.Finish - placed.Start).Seconds(), seconds, 1e-9):
				return fmt.Errorf("%+v does not take %v seconds", placed, seconds)
			}
			free[placed.Slot], makespan = placed.Finish, max(makespan, placed.Finish)
			response, costs = response+placed.Finish.Seconds(), costs+cost
		}
	}
	objective := *cmp.Or(o.Objective.Makespan, new(1.0))*makespan.Seconds() + o.Objective.Response*response + costs
	if makespan != plan.Makespan || !near(objective, plan.Objective, 1e-9*plan.RiskPrice+1e-200) {
		return fmt.Errorf("the objective is %v, want %v", plan.Objective, objective)
	}
	return nil
}

func near(a, b, slack float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b)+slack }

// rank returns the score that a plan claims.
func rank(p schedule.Problem, plan schedule.Plan) score {
	s := score{objective: plan.Objective}
	for _, u := range plan.Unplaced {
		s.missing = append(s.missing, p.Tasks[u.Task].Priority)
	}
	slices.SortFunc(s.missing, func(a, b int) int { return cmp.Compare(b, a) })
	return s
}
