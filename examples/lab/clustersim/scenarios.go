package main

import "github.com/metasched/metasched/examples/lab/internal/clustersim"

// scenarios change the paper's cluster to ones on which plans or pheromone should matter. The greedy
// masters take a stage's tasks to be alike, so they are no fair baseline where those are unequal.
var scenarios = map[string]func(*clustersim.Cluster){
	"paper":     func(*clustersim.Cluster) {},
	"unequal":   func(c *clustersim.Cluster) { c.Skew = 0.8 },
	"remote":    scarceLocality,
	"degrading": func(c *clustersim.Cluster) { c.Degraded = 0.2 },

	// Few slots, and run times that can be foreseen.
	"small": func(c *clustersim.Cluster) {
		c.Skew, c.TaskNoise, c.Workers = 0.8, 0.03, c.Workers[:5]
		for k := range c.Workers {
			c.Workers[k].MapSlots, c.Workers[k].ReduceSlots = 2, 2
		}
	},
}

// scarceLocality keeps one replica of each input, on a network of a fifth of the speed.
func scarceLocality(c *clustersim.Cluster) {
	c.Replicas = 1
	for k := range c.Workers {
		c.Workers[k].Network /= 5
	}
}
