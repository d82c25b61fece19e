package loadmodel_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

// Nodes come, go and change places, and have any number of samples. So do nodes that are not listed.
func TestLoadIsThatOfEachNodesNewestSampleInAnyOrder(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		r, all := newRig(loadmodel.Settings{}), nodesOf("AAAAAAAA")
		for range 6 {
			r.now = r.now.Add(time.Hour)
			var samples []loadmodel.Sample
			newest := map[string]float64{}
			for i := range all {
				for age := rapid.IntRange(0, 3).Draw(t, "samples"); age > 0; age-- {
					load := rapid.Float64Range(0, 1).Draw(t, "load")
					samples = append(samples, samplesOf(r.now.Add(-time.Duration(age)*time.Second), all[i:i+1], load)...)
					newest[all[i].Name] = load
				}
			}
			nodes := slices.Clone(all)
			if rapid.Bool().Draw(t, "shuffled") {
				nodes, samples = rapid.Permutation(nodes).Draw(t, "nodes"), rapid.Permutation(samples).Draw(t, "order")
			}
			nodes = nodes[:rapid.IntRange(1, len(nodes)).Draw(t, "listed")]
			sampled, total := 0, 0.0
			for _, node := range nodes {
				if load, ok := newest[node.Name]; ok {
					sampled, total = sampled+1, total+load
				}
			}

			d := must(r.Step(r.now, nodes, samples))
			require.Equal(t, sampled, d.Sampled)
			require.InDelta(t, total, d.Load*float64(sampled), 1e-9)
		}
	})
}
