package loadmodel_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

const period = 10 * time.Second

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// eager takes away the delays and the filter, and goes by the marks, so that one step shows one rule.
func eager(s loadmodel.Settings) loadmodel.Settings {
	s.Patience, s.SleepCooldown, s.WakeCooldown = new(time.Duration), new(time.Duration), new(time.Duration)
	s.FilterScale = 1
	s.Headroom = new(0.0)
	return s
}

// rig steps a controller over nodes named a, b, c and so on.
type rig struct {
	*loadmodel.Controller
	now time.Time
}

func newRig(s loadmodel.Settings) *rig { return &rig{must(loadmodel.NewController(s)), epoch} }

// nodesOf reads a letter per node: Active, Draining, aSleep, Waking, or - for absent.
func nodesOf(states string) []loadmodel.Node {
	byLetter := map[rune]loadmodel.State{'A': loadmodel.Active, 'D': loadmodel.Draining, 'S': loadmodel.Asleep, 'W': loadmodel.Waking}
	var nodes []loadmodel.Node
	for i, letter := range states {
		if letter != '-' {
			nodes = append(nodes, loadmodel.Node{Name: string(rune('a' + i)), State: byLetter[letter]})
		}
	}
	return nodes
}

// samplesOf gives one load to every node, or the loads to the first nodes in turn.
func samplesOf(now time.Time, nodes []loadmodel.Node, loads ...float64) []loadmodel.Sample {
	if len(loads) == 1 {
		loads = slices.Repeat(loads, len(nodes))
	}
	samples := make([]loadmodel.Sample, len(loads))
	for i, load := range loads {
		samples[i] = loadmodel.Sample{Node: nodes[i].Name, Time: now, Usage: loadmodel.Usage{CPU: load, Memory: load}}
	}
	return samples
}

func (r *rig) after(d time.Duration, states string, loads ...float64) string {
	r.now = r.now.Add(d)
	nodes := nodesOf(states)
	return must(r.Step(r.now, nodes, samplesOf(r.now, nodes, loads...))).String()
}

func (r *rig) step(states string, loads ...float64) string { return r.after(period, states, loads...) }

func TestOneStep(t *testing.T) {
	type settings = loadmodel.Settings
	exact := settings{Low: 0.25, High: 0.75, CPUWeight: new(1.0)}
	for _, c := range []struct {
		settings settings
		states   string
		loads    []float64
		want     string
	}{
		{exact, "AAAS", []float64{0.25}, "sleep a: load is low"},
		{exact, "AAAS", []float64{0.26}, "hold: load is between the marks"},
		{exact, "AAAS", []float64{0.74}, "hold: load is between the marks"},
		{exact, "AAAS", []float64{0.75}, "wake d: load is high"},
		{settings{}, "AAAA", []float64{0.9}, "hold: no node can be woken"},
		{settings{}, "AADS", []float64{0.9}, "wake c: load is high"},
		{settings{}, "AAAD", []float64{0.9}, "wake d: load is high"},
		{settings{}, "AAWS", []float64{0.9}, "hold: nodes are draining or waking"},
		{settings{}, "AAAAAWS", []float64{1}, "wake g: load is high"},
		{settings{}, "AA", []float64{0.45}, "hold: a sleep would overload the rest"},
		{settings{}, "AAAW", []float64{0.1}, "hold: nodes are draining or waking"},
		{settings{}, "AAAD", []float64{0.1}, "hold: nodes are draining or waking"},
		{settings{MaxDraining: 2}, "AAAD", []float64{0.1}, "sleep a: load is low"},
		{settings{MaxDraining: 2}, "AAAD", []float64{0.4}, "hold: a sleep would overload the rest"},
		{settings{}, "AS", []float64{0}, "hold: the fewest nodes allowed are awake"},
		{settings{MinAwake: 3}, "AAA", []float64{0}, "hold: the fewest nodes allowed are awake"},
		{settings{MinAwake: 3}, "AAS", []float64{0}, "wake c: too few nodes are awake"},
		{settings{}, "SS", nil, "wake a: too few nodes are awake"},
		{settings{}, "", nil, "hold: no node can be woken"},
		{settings{Protected: []string{"a"}}, "AAA", []float64{0, 0.2, 0.1}, "sleep c: load is low"},
		{settings{Protected: []string{"a", "b"}}, "AA", []float64{0}, "hold: no node may sleep"},
		{settings{Protected: []string{"c"}}, "ASS", []float64{0}, "wake c: the node is protected"},
		{settings{}, "AAA", []float64{0, 0}, "hold: samples are missing or stale"},
		{settings{}, "AAS", nil, "hold: samples are missing or stale"},
		{settings{}, "AAAS", []float64{0.9, 0.9}, "wake d: load is high"},
	} {
		assert.Equal(t, c.want, newRig(eager(c.settings)).step(c.states, c.loads...), "%s at %v", c.states, c.loads)
	}
}

func TestFullMemoryPreventsASleepThatTheBlendWouldAllow(t *testing.T) {
	nodes := nodesOf("AAAA")
	samples := samplesOf(epoch, nodes, 0.05)
	for i := range samples {
		samples[i].Usage.Memory = 0.9
	}
	d := must(newRig(eager(loadmodel.Settings{})).Step(epoch, nodes, samples))
	assert.Less(t, d.Load*4/3, 0.6)
	assert.Equal(t, loadmodel.WouldOverload, d.Reason)
}

func TestSamplesFarFromNowAreMissing(t *testing.T) {
	for age, want := range map[time.Duration]loadmodel.Reason{
		30 * time.Second: loadmodel.LoadLow,
		31 * time.Second: loadmodel.SamplesMissing,
		-time.Hour:       loadmodel.SamplesMissing,
	} {
		nodes := nodesOf("AAA")
		samples := samplesOf(epoch, nodes, 0)
		samples[1].Time = epoch.Add(-age)
		assert.Equal(t, want, must(newRig(eager(loadmodel.Settings{})).Step(epoch, nodes, samples)).Reason, age)
	}
}

func TestEachDelayPostponesASleepButNoWake(t *testing.T) {
	minute := new(time.Minute)
	for name, c := range map[string]struct {
		set   func(*loadmodel.Settings)
		start func(*rig)
	}{
		"Patience":      {func(s *loadmodel.Settings) { s.Patience = minute }, func(r *rig) { r.step("SAAA", 0.75) }},
		"SleepCooldown": {func(s *loadmodel.Settings) { s.SleepCooldown = minute }, func(r *rig) { r.step("AAAA", 0.1) }},
		"first step":    {func(s *loadmodel.Settings) { s.WakeCooldown = minute }, func(r *rig) { r.step("SAAA", 0.1) }},
		"WakeCooldown": {func(s *loadmodel.Settings) { s.WakeCooldown = minute }, func(r *rig) {
			r.step("SAAW", 0.1)
			r.after(2*time.Minute, "SAAA", 0.1)
		}},
	} {
		settings := eager(loadmodel.Settings{})
		c.set(&settings)
		r := newRig(settings)
		c.start(r)
		assert.Equal(t, "hold: cooling down", r.after(59*time.Second, "SAAA", 0.1), name)
		assert.Equal(t, "sleep b: load is low", r.after(time.Second, "SAAA", 0.1), name)
		assert.Equal(t, "wake a: load is high", r.after(time.Second, "SSAA", 0.9), name)
	}
}

func TestFilterIgnoresASpikeAndFollowsAStep(t *testing.T) {
	r := newRig(loadmodel.Settings{})
	r.step("AAS", 0.5)
	assert.NotContains(t, r.step("AAS", 0.94), "wake")
	r.step("AAS", 0.5)
	var decisions []string
	for range 4 {
		decisions = append(decisions, r.step("AAS", 0.94))
	}
	assert.Contains(t, decisions, "wake c: load is high")
}

func TestFilterDoesNotLagBehindAChangeInTheNumberOfNodes(t *testing.T) {
	r := newRig(loadmodel.Settings{})
	r.step("AAAA", 0.3)
	nodes := nodesOf("AASS")
	d := must(r.Step(r.now, nodes, samplesOf(r.now, nodes, 0.6)))
	assert.InDelta(t, 0.6, d.Filtered, 1e-12)
	assert.Equal(t, 2, d.Sampled)
}

func TestNodesWakeInTheOrderTheyFellAsleep(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	for _, states := range []string{"AAAS", "ASAS", "ASSS"} {
		r.step(states, 0.75)
	}
	assert.Equal(t, "wake d: load is high", r.step("ASSS", 1))
	assert.Equal(t, "wake b: load is high", r.step("ASSA", 1))
	assert.Equal(t, "wake c: load is high", r.step("AASA", 1))
}

func TestANodeThatLeavesIsForgotten(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	r.step("ASS", 0.75)
	r.step("A-S", 0.75)
	assert.Equal(t, "wake c: load is high", r.step("ASS", 1), "b has rejoined at the back")
	assert.Equal(t, "sleep d: load is low", r.step("A--A", 0.2, 0.1))
}

func TestBadStepIsRefusedAndChangesNothing(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	r.step("AAS", 0.75)
	r.step("ASS", 0.75)
	later, nodes := r.now.Add(time.Hour), nodesOf("AAAA")
	for want, err := range map[string]error{
		"want no earlier than the last step": errorOf(r.Step(epoch, nodes, nil)),
		`CPU of node "a" is 45`:              errorOf(r.Step(later, nodes, samplesOf(later, nodes, 45))),
		`node "a" has no Time`:               errorOf(r.Step(later, nodes, samplesOf(time.Time{}, nodes, 0))),
		`node "a" is listed twice`:           errorOf(r.Step(later, append(nodesOf("AA"), nodes[0]), nil)),
		`node "d" is listed twice`:           errorOf(r.Step(later, append(nodesOf("AAAA"), nodes[3]), nil)),
		"node 0 has no Name":                 errorOf(r.Step(later, make([]loadmodel.Node, 1), nil)),
		`State of node "a" is State(0)`:      errorOf(r.Step(later, nodesOf("?"), nil)),
		"not made by NewController":          errorOf(new(loadmodel.Controller).Step(later, nodes, nil)),
	} {
		require.ErrorIs(t, err, loadmodel.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "wake c: load is high", r.step("ASS", 1))
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, s := range map[string]loadmodel.Settings{
		"High is 80, want a fraction from 0 to 1; if it is a percentage": {High: 80},

		"Low is 0.9, want less than High": {Low: 0.9},
		"Low is NaN":                      {Low: math.NaN()},
		"CPUWeight is 2":                  {CPUWeight: new(2.0)},
		"FilterScale is 5":                {FilterScale: 5},
		"Policy is Policy(9)":             {Policy: 9},
		"JitterWeight is -1":              {JitterWeight: new(-1.0)},
		"with Policy least load":          {JitterWeight: new(2.0), Policy: loadmodel.LeastLoad},
		"MinAwake is -1":                  {MinAwake: -1},
		"MaxDraining is -1":               {MaxDraining: -1},
		"Patience is -1s":                 {Patience: new(-time.Second)},
		"Recurrence is -1s":               {Recurrence: new(-time.Second)},
		"Burst is -1s":                    {Burst: new(-time.Second)},
		"DrainShare is 5":                 {DrainShare: new(5.0)},
		"SleepCooldown is -1s":            {SleepCooldown: new(-time.Second)},
		"WakeCooldown is -1s":             {WakeCooldown: new(-time.Second)},
		"MaxSampleAge is -1s":             {MaxSampleAge: -time.Second},
		"DrainTimeout is -1s":             {DrainTimeout: -time.Second},
		"WakeTimeout is -1s":              {WakeTimeout: -time.Second},
		"RetryAfter is -1s":               {RetryAfter: -time.Second},
	} {
		_, err := loadmodel.NewController(s)
		require.ErrorIs(t, err, loadmodel.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestSettingsShareNoMemoryWithTheController(t *testing.T) {
	weight := new(0.5)
	c := must(loadmodel.NewController(loadmodel.Settings{CPUWeight: weight}))
	*weight, *c.Settings().CPUWeight = 7, 8
	assert.Equal(t, 0.5, *c.Settings().CPUWeight)
}

func TestNoHistoryLeadsToAnUnsafeDecision(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		settings := eager(loadmodel.Settings{
			Policy:      loadmodel.Policy(rapid.IntRange(0, 3).Draw(t, "policy")),
			MinAwake:    rapid.IntRange(1, 3).Draw(t, "minimum"),
			MaxDraining: 3,
			Protected:   []string{"b"},
		})
		settings.FilterScale = 0
		settings.MaxSampleAge = time.Second
		r := newRig(settings)
		for range 30 {
			r.now = r.now.Add(rapid.SampledFrom([]time.Duration{period, 2 * time.Hour}).Draw(t, "gap"))
			nodes := nodesOf(rapid.StringOfN(rapid.RuneFrom([]rune("AAAAAAADSW-")), 6, 6, -1).Draw(t, "states"))
			var samples []loadmodel.Sample
			var active int
			var work float64
			states, unknown := map[string]loadmodel.State{}, map[string]bool{}
			for i, node := range nodes {
				states[node.Name] = node.State
				if node.State == loadmodel.Asleep || node.State == loadmodel.Waking {
					continue
				}
				if node.State == loadmodel.Active {
					active++
				}
				load, at := fraction.Draw(t, "load"), r.now
				if rapid.IntRange(0, 19).Draw(t, "stale") == 10 {
					at = at.Add(-time.Minute)
					unknown[node.Name] = true
					work += 1 - load // for all that is known, it is full
				}
				work += load
				samples = append(samples, samplesOf(at, nodes[i:i+1], load)...)
			}
			switch d := must(r.Step(r.now, nodes, samples)); d.Action {
			case loadmodel.Sleep:
				require.Equal(t, loadmodel.Active, states[d.Node])
				require.NotEqual(t, "b", d.Node)
				require.False(t, unknown[d.Node])
				require.Greater(t, active, settings.MinAwake)
				require.Less(t, work/float64(active-1), 0.8)
			case loadmodel.Wake:
				require.Contains(t, []loadmodel.State{loadmodel.Draining, loadmodel.Asleep, loadmodel.Waking}, states[d.Node])
			default:
				require.Empty(t, d.Node)
			}
		}
	})
}
