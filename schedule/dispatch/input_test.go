package dispatch

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/schedule"
)

func TestBadInputNamesItsCause(t *testing.T) {
	r := newRig(t, Settings{}, a)
	create := func(s Settings) error { _, err := New(s); return err }
	join := func(n Node) error { return r.Join(r.clock, n) }
	submit := func(j Job) error { return r.Submit(r.clock, j) }
	one, negative := make([]Task, 1), map[string]int64{"ram": -1}
	before := r.Snapshot()

	for want, err := range map[string]error{
		"dispatch: Evaluations is -1":        create(Settings{Evaluations: -1}),
		"Batch is 5000, want 0 to 4096":      create(Settings{Batch: 5000}),
		"MaxFailures is -1":                  create(Settings{MaxFailures: -1}),
		"MaxLosses is -1":                    create(Settings{MaxLosses: -1}),
		"RetryDelay is -1ns":                 create(Settings{RetryDelay: -1}),
		"PromoteAfter is -1ns":               create(Settings{PromoteAfter: -1}),
		"MinRunTime is -1ns":                 create(Settings{MinRunTime: new(time.Duration(-1))}),
		"Speculation is 0.5":                 create(Settings{Speculation: 0.5}),
		"MaxPause is -1ns":                   create(Settings{MaxPause: -1}),
		"FirstID is 9223372036854775808":     create(Settings{FirstID: 1 << 63}),
		`tenant "t": its Weight is -1`:       r.SetTenant(r.clock, Tenant{Name: "t", Weight: -1}),
		`its Cap["ram"] is -1`:               r.SetTenant(r.clock, Tenant{Cap: negative}),
		`its SlotCap[""] is -1`:              r.SetTenant(r.clock, Tenant{SlotCap: map[string]int{"": -1}}),
		"Expiry is -1ns":                     create(Settings{Expiry: -1}),
		"HalfLife is -1ns":                   create(Settings{HalfLife: -1}),
		"Smoothing is 2":                     create(Settings{Smoothing: 2}),
		"Tolerance is NaN":                   create(Settings{Tolerance: new(math.NaN())}),
		"PheromoneWeight is -1":              create(Settings{PheromoneWeight: new(-1.0)}),
		"Decay is 1":                         create(Settings{Trail: aco.TrailRules{Decay: 1}}),
		"GAShare is 2":                       create(Settings{Solver: hybrid.MAG{GAShare: 2}}),
		"node's Name is empty":               join(Node{}),
		`node "n": its Slots is -1`:          join(Node{Name: "n", Slots: -1}),
		"its Cores is -1":                    join(Node{Name: "n", Cores: -1}),
		`its Pools[""] is 1`:                 join(Node{Name: "n", Pools: map[string]int{"": 1}}),
		`its Capacity["ram"] is -1`:          join(Node{Name: "n", Capacity: negative}),
		"CPU is +Inf":                        join(Node{Name: "n", Hardware: cpu(math.Inf(1))}),
		"CPU is NaN":                         r.Heartbeat(r.clock, "a", cpu(math.NaN())),
		"job's Name is empty":                submit(Job{Tasks: one}),
		`job "j": it has no Tasks`:           submit(Job{Name: "j"}),
		"its Tasks[0].Duration is -1ns":      submit(Job{Name: "j", Tasks: []Task{{Duration: -1}}}),
		"its Tasks[0].Input.Size is -1":      submit(Job{Name: "j", Tasks: []Task{{Input: schedule.Data{Size: -1}}}}),
		`its Demand["ram"] is -1`:            submit(Job{Name: "j", Tasks: one, Demand: negative}),
		`job "j": aco: Resources.CPU is -1,`: submit(Job{Name: "j", Tasks: one, Weights: cpu(-1)}),
	} {
		assert.ErrorIs(t, err, metasched.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, before, r.Snapshot())
}

func TestInputsAreCopied(t *testing.T) {
	capacity, demand := map[string]int64{"ram": 1}, map[string]int64{"ram": 1}
	r := newRig(t, Settings{}, Node{Name: "a", Capacity: capacity, Hardware: Hardware{Bandwidth: 1}})
	tasks := []Task{{Input: schedule.Data{Size: 100, Nodes: []string{"a"}}}}
	r.submit(Job{Name: "j", Demand: demand, Tasks: tasks})
	capacity["ram"], demand["ram"], tasks[0].Input.Nodes[0], tasks[0].Duration = 0, 9, "b", time.Hour
	assert.Equal(t, time.Second, r.pull("a").Predicted)
}

func TestTimeThatRunsBackwardStandsStill(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("j", 1, time.Second))
	r.run("a", -time.Hour)
	require.Zero(t, r.status("a").Pace[""])
	expired, _ := r.Expire(r.clock.Add(time.Hour + time.Second))
	assert.Empty(t, expired)
}
