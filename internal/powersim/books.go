package powersim

import (
	"cmp"
	"math"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// books are the running totals behind a Result.
type books struct {
	config Config

	used, alwaysOn, oracle loadmodel.Meter
	demanded, unserved     float64 // in node-periods
	loads                  [][]float64
	result                 Result
}

// newBooks takes a config with every default filled in.
func newBooks(config Config) *books {
	meter := loadmodel.Meter{Model: config.Power}
	return &books{config: config, used: meter, alwaysOn: meter, oracle: meter}
}

func (b *books) addBaselines(demand loadmodel.Usage) error {
	load, err := loadmodel.NodeLoad(demand, *b.config.Settings.CPUWeight)
	if err != nil {
		return err
	}
	all := float64(b.config.Nodes)
	awake := int(math.Ceil(all * max(load/b.config.Settings.High, demand.CPU)))
	awake = min(max(awake, b.config.Settings.MinAwake), b.config.Nodes)
	periods := func(nodes int) time.Duration { return time.Duration(nodes) * b.config.Period }
	return cmp.Or(
		b.alwaysOn.Add(loadmodel.Active, demand.CPU, periods(b.config.Nodes)),
		b.oracle.Add(loadmodel.Active, min(1, demand.CPU*all/float64(awake)), periods(awake)),
		b.oracle.Add(loadmodel.Asleep, 0, periods(b.config.Nodes-awake)),
	)
}

func (b *books) addPeriod(step Step, c *cluster, unserved float64) error {
	loads := make([]float64, 0, len(c.nodes))
	for _, n := range c.nodes {
		load, err := loadmodel.NodeLoad(n.usage, *b.config.Settings.CPUWeight)
		if err := cmp.Or(err, b.used.Add(n.state, n.cpu, b.config.Period)); err != nil {
			return err
		}
		switch n.state {
		case loadmodel.Active:
			step.Active++
			loads = append(loads, load)
		case loadmodel.Asleep:
			step.Asleep++
		}
	}
	switch step.Decision.Action {
	case loadmodel.Sleep:
		b.result.Sleeps++
	case loadmodel.Wake:
		b.result.Wakes++
	}
	b.demanded += step.Demand.CPU * float64(len(c.nodes))
	b.unserved += unserved
	b.loads = append(b.loads, loads)
	b.result.Timeline = append(b.result.Timeline, step)
	return nil
}

func (b *books) close() (Result, error) {
	r := b.result
	full, fullErr := b.config.Power.Joules(loadmodel.Active, 1, b.config.Period)
	idle, idleErr := b.config.Power.Joules(loadmodel.Active, 0, b.config.Period)
	r.Joules = b.used.Joules() + b.unserved*(full-idle)
	r.AlwaysOnJoules, r.OracleJoules = b.alwaysOn.Joules(), b.oracle.Joules()
	r.SleepHours = b.used.NodeHours(loadmodel.Asleep)
	if b.demanded > 0 {
		r.Unserved = b.unserved / b.demanded
	}
	var timeErr, nodesErr error
	r.VarianceOverTime, timeErr = loadmodel.VarianceOverTime(b.loads)
	r.VarianceAcrossNodes, nodesErr = loadmodel.VarianceAcrossNodes(b.loads)
	return r, cmp.Or(fullErr, idleErr, timeErr, nodesErr)
}
