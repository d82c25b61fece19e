package schedule_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// A workload draws problems of any size.
type workload struct {
	*rand.Rand
	everything bool // whether all features are on, or each by chance
	extreme    bool // whether some numbers are from the ends of their ranges
}

func (w workload) feature() bool { return w.everything || w.IntN(3) == 0 }

func oneOf[T any](w workload, values ...T) T { return values[w.IntN(len(values))] }

// or returns the ordinary value, or in an extreme workload sometimes one of the others.
func or[T any](w workload, ordinary T, extremes ...T) T {
	if w.extreme && w.IntN(4) == 0 {
		return oneOf(w, extremes...)
	}
	return ordinary
}

func (w workload) duration(most time.Duration) time.Duration {
	return or(w, time.Duration(w.Int64N(int64(most))), 0, 0, 1, 2, 1e15)
}

func (w workload) weight(ordinary float64) float64 {
	return or(w, ordinary, 0, 5e-324, 1e-300, 1e-101, 1e-99, 1e-30, 1e18, 1e30)
}

func (w workload) problem(tasks, nodes int) schedule.Problem {
	p := schedule.Problem{Tasks: make([]schedule.Task, tasks), Nodes: make([]schedule.Node, nodes)}
	for j := range p.Nodes {
		p.Nodes[j] = schedule.Node{Name: fmt.Sprint("n", j), Speed: or(w, oneOf(w, 0, 1, 2, 0.3+3*w.Float64()), 0.01, 1e9, math.MaxFloat64)}
	}
	for i := range p.Tasks {
		p.Tasks[i] = schedule.Task{Name: fmt.Sprint("t", i), Duration: w.duration(100 * time.Second)}
	}
	for _, add := range []func(*schedule.Problem){
		w.addTimes, w.addSlots, w.addDemands, w.addPriorities, w.addRestrictions, w.addInputs, w.addFailures, w.addHardware, w.addCosts,
	} {
		if w.feature() {
			add(&p)
		}
	}
	if w.feature() {
		p.Objective.Response = w.weight(oneOf(w, 0.001, 0.05, 1))
	}
	if w.feature() {
		p.Objective.Makespan = new(w.weight(oneOf(w, 0, 0.3, 5, 1000)))
	}
	return p
}

func (w workload) addTimes(p *schedule.Problem) {
	rows, unit, floor := make([][]time.Duration, len(p.Tasks)), oneOf(w, 1, time.Second), oneOf(w, 0, 0, 300*time.Second)
	for i := range rows {
		for range p.Nodes {
			run := floor + w.duration(100*time.Second).Truncate(unit)
			if w.IntN(12) == 0 {
				run = schedule.Never
			}
			rows[i] = append(rows[i], run)
		}
	}
	if w.IntN(2) == 0 {
		p.Time = func(i, j int) (time.Duration, bool) { return rows[i][j], rows[i][j] != schedule.Never }
		return
	}
	for i := range rows {
		if i%10 != 9 {
			p.Tasks[i].Times = rows[i]
		}
	}
}

func (w workload) addSlots(p *schedule.Problem) {
	for j := range p.Nodes {
		node := &p.Nodes[j]
		node.Slots = or(w, oneOf(w, 1, 1, 2, 4, 20), 1000, math.MaxInt)
		for range w.IntN(min(node.Slots, 30) + 1) {
			node.FreeAt = append(node.FreeAt, w.duration(300*time.Second))
		}
	}
}

// addDemands asks for between a half and twice of what there is.
func (w workload) addDemands(p *schedule.Problem) {
	resources, supply := []string{"memory", "cpu", "gpu"}[:1+w.IntN(3)], oneOf(w, 0.5, 0.9, 1, 1.1, 1.3, 2)
	each := int64(supply * 4 * float64(len(p.Tasks)) / float64(len(p.Nodes)))
	for j := range p.Nodes {
		p.Nodes[j].Capacity, p.Nodes[j].Used = map[string]int64{}, map[string]int64{}
		for _, r := range resources {
			p.Nodes[j].Capacity[r] = or(w, each/2+w.Int64N(each+3), 0, math.MaxInt64)
			p.Nodes[j].Used[r] = or(w, w.Int64N(3), math.MaxInt64)
		}
	}
	for i := range p.Tasks {
		p.Tasks[i].Demand = map[string]int64{}
		for _, r := range resources {
			p.Tasks[i].Demand[r] = or(w, w.Int64N(9), 0, 1, 1, math.MaxInt64/3, math.MaxInt64)
		}
	}
}

func (w workload) addPriorities(p *schedule.Problem) {
	levels := oneOf(w, 2, 3, 100, 1_000_000)
	for i := range p.Tasks {
		p.Tasks[i].Priority = or(w, w.IntN(levels)-1, math.MinInt, math.MaxInt)
	}
}

func (w workload) addRestrictions(p *schedule.Problem) {
	for j := range p.Nodes {
		p.Nodes[j].Kinds, p.Nodes[j].Closed = oneOf(w, nil, nil, []string{"a"}, []string{"b", ""}), w.IntN(10) == 0
	}
	for i := range p.Tasks {
		if p.Tasks[i].Kind = oneOf(w, "", "a", "b", "c"); w.IntN(20) == 0 {
			p.Tasks[i].Pin = oneOf(w, p.Nodes...).Name
		}
	}
}

func (w workload) addInputs(p *schedule.Problem) {
	for j := range p.Nodes {
		p.Nodes[j].Bandwidth = or(w, oneOf(w, 0, 1e7, 1e8), 1e4, math.MaxFloat64, math.Inf(1))
		p.Nodes[j].Link.FailureRate = or(w, 1e-4*w.Float64(), 5e-324, 1e300)
	}
	for i := range p.Tasks {
		p.Tasks[i].Input = schedule.Data{Size: or(w, w.Int64N(1e9), 0, 1), Nodes: []string{oneOf(w, p.Nodes...).Name, "gone"}}
	}
}

func (w workload) addFailures(p *schedule.Problem) {
	p.Objective.Risk = w.weight(oneOf(w, 0, 1.0, 1, 10))
	for j := range p.Nodes {
		p.Nodes[j].Failures = reliability.Node{
			FailureRate: or(w, 1e-3*w.Float64(), 0, 5e-324, 1, 1e300), Recoverable: or(w, w.Float64(), 0, 5e-324, 1),
			RepairTime: or(w, 30.0, 0, 1e300), Restart: w.IntN(4) == 0, MaxRecoveries: oneOf(w, nil, nil, nil, new(2)),
		}
	}
}

func (w workload) addHardware(p *schedule.Problem) {
	figure := func() float64 { return or(w, float64(w.IntN(4)), 5e-324, math.MaxFloat64) }
	for j := range p.Nodes {
		p.Nodes[j].Hardware = aco.Resources{CPU: figure(), Disk: figure()}
	}
	for i := range p.Tasks {
		p.Tasks[i].Weights = aco.Resources{CPU: figure(), Memory: figure()}
	}
}

func (w workload) addCosts(p *schedule.Problem) {
	costs, scale := make([]float64, 1009), w.weight(oneOf(w, 0.01, 1, 100))
	for k := range costs {
		costs[k] = w.weight(scale * w.Float64())
	}
	p.Objective.Cost = func(i, j int) float64 { return costs[(31*i+17*j*j+i*j)%len(costs)] }
}
