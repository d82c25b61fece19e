package loadmodel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/loadmodel"
)

func TestEachPartitionHasItsOwnLoad(t *testing.T) {
	// Nodes a and b are in partition x, d and e in y, and c is in both.
	partitions := [][]string{{"x"}, {"x", "x"}, {"x", "y"}, {"y"}, {"y"}}
	for _, c := range []struct {
		name, states string
		loads        []float64
		want         []string
	}{
		{"a full one wakes no other's node", "AAAAS", []float64{1, 1, 1, 0.2}, []string{"hold: no node can be woken"}},
		{"it wakes its own, although the mean is low", "AS-AA", []float64{0.9, 0, 0.4, 0.4}, []string{"wake b: load is high"}},
		{"an idle one shrinks beside a full one", "AA-AA", []float64{1, 1, 0, 0}, []string{"sleep d: load is low"}},
		{"a shared node must be spare in both", "AAAAS", []float64{0.1, 0.2, 0, 0.9}, []string{"sleep a: load is low", "sleep b: load is low"}},
		{"one wake serves both", "A-SAS", []float64{0.9, 0, 0.9}, []string{"wake c: load is high"}},
		{"without a queue, each keeps a node", "A--SS", []float64{0}, []string{"wake d: too few nodes are awake"}},
	} {
		nodes := nodesOf(c.states)
		for i := range nodes {
			nodes[i].Partitions = partitions[nodes[i].Name[0]-'a']
		}
		o := loadmodel.Observation{Time: epoch, Nodes: nodes, Samples: samplesOf(epoch, nodes, c.loads...)}
		assert.Equal(t, c.want, texts(must(newRig(unbounded()).Decide(o))), c.name)
	}
}

func TestFullMemoryOrProcessorsWakeNodesAndThenSettle(t *testing.T) {
	// The work is in whole nodes, and spreads over those that are active.
	for _, work := range []loadmodel.Usage{{CPU: 2.8, Memory: 5}, {CPU: 5}, {Memory: 3.8}} {
		r := newRig(loadmodel.Settings{CPUWeight: new(0.5)})
		nodes := nodesOf("AAAASSSSSSSSSSSSSSSS")
		awake, lateActions := 4.0, 0
		for tick := range 720 {
			r.now = r.now.Add(period)
			samples := samplesOf(r.now, nodes, 0)
			for i := range samples {
				samples[i].Usage = loadmodel.Usage{CPU: min(1, work.CPU/awake), Memory: min(1, work.Memory/awake)}
			}
			for _, d := range must(r.Decide(loadmodel.Observation{Time: r.now, Nodes: nodes, Samples: samples})) {
				switch d.Action {
				case loadmodel.Hold:
					continue
				case loadmodel.Wake:
					nodes[d.Node[0]-'a'].State = active
					awake++
				case loadmodel.Sleep:
					nodes[d.Node[0]-'a'].State = asleep
					awake--
				}
				lateActions += tick / 360
			}
		}
		assert.InDelta(t, 0.8, max(work.CPU, work.Memory)/awake, 0.1, "%+v", work)
		assert.Zero(t, lateActions, "%+v", work)
	}
}
