package loadmodel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

func TestDANFPrefersASteadyNodeToOneThatJustDipped(t *testing.T) {
	for _, c := range []struct {
		settings loadmodel.Settings
		want     string
	}{
		{loadmodel.Settings{}, "sleep b: load is low"},
		{loadmodel.Settings{JitterWeight: new(0.05)}, "sleep a: load is low"},
		{loadmodel.Settings{Policy: loadmodel.LeastLoad}, "sleep a: load is low"},
	} {
		r := newRig(eager(c.settings))
		r.step("AAA", 1, 0.2, 0.6)
		assert.Equal(t, c.want, r.step("AAA", 0.1, 0.2, 0.6))
	}
}

// choices lets each chosen node sleep and come back, so that all are always eligible.
func choices(settings loadmodel.Settings, count int) string {
	r := newRig(eager(settings))
	var chosen []byte
	for range count {
		name := r.step("AAAA", 0.3, 0.1, 0.2, 0.3)[len("sleep ")]
		chosen = append(chosen, name)
		states := []byte("AAAA")
		states[name-'a'] = 'S'
		r.step(string(states), 0.75)
	}
	return string(chosen)
}

func TestRoundRobinTakesTurns(t *testing.T) {
	assert.Equal(t, "abdabd", choices(loadmodel.Settings{Policy: loadmodel.RoundRobin, Protected: []string{"c"}}, 6))
}

func TestRandomIsUniformAndSeeded(t *testing.T) {
	random := loadmodel.Settings{Policy: loadmodel.Random}
	chosen := choices(random, 4000)
	counts := map[rune]int{}
	for _, name := range chosen {
		counts[name]++
	}
	for _, name := range "abcd" {
		assert.InDelta(t, 1000, counts[name], 110, "four standard deviations")
	}
	assert.Equal(t, chosen[:50], choices(random, 50))
	random.Seed = 1
	assert.NotEqual(t, chosen[:50], choices(random, 50))
}

func TestOrderOfNodesAndSamplesDoesNotMatter(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		r := newRig(eager(loadmodel.Settings{}))
		nodes := nodesOf("ASAASA")
		samples := samplesOf(epoch, nodes, 0.3, 0, 0.2, 0.1, 0, 0.4)
		samples = append(samples, loadmodel.Sample{Node: "stranger", Time: epoch})
		must(r.Step(epoch, rapid.Permutation(nodes).Draw(t, "earlier"), nil))
		d := must(r.Step(epoch, rapid.Permutation(nodes).Draw(t, "nodes"), rapid.Permutation(samples).Draw(t, "samples")))
		assert.Equal(t, "sleep d: load is low", d.String())
		assert.InDelta(t, 0.25, d.Load, 1e-12)
	})
}
