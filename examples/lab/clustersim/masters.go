package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
	"github.com/metasched/metasched/schedule/dispatch"
)

type master struct {
	name   string
	create func(seed uint64) (clustersim.Master, error)
}

// everything lists the dispatcher, the baselines, and the dispatcher with one part
// taken out at a time.
const everything = "dispatcher,fifo,greedy,fifo-shortest,greedy-shortest,no-ordering,no-plans,no-pheromone"

// parseMasters reads a list of names with commas.
func parseMasters(list string) ([]master, error) {
	baselines := map[string]func() clustersim.Master{
		"fifo": clustersim.FIFO, "fifo-shortest": clustersim.ShortestFirst,
		"greedy": clustersim.Greedy, "greedy-shortest": clustersim.GreedyShortestFirst,
	}
	var masters []master
	for name := range strings.SplitSeq(list, ",") {
		if create := baselines[name]; create != nil {
			masters = append(masters, master{name, func(uint64) (clustersim.Master, error) { return create(), nil }})
			continue
		}
		parts := strings.Split(name, "+")
		for _, part := range parts {
			if !slices.Contains([]string{"dispatcher", "no-ordering", "no-plans", "no-pheromone"}, part) {
				return nil, fmt.Errorf("-masters has %q, want some of %s", name, everything)
			}
		}
		masters = append(masters, master{name, func(seed uint64) (clustersim.Master, error) { return dispatcher(seed, parts) }})
	}
	return masters, nil
}

// dispatcher returns the dispatcher with its default settings, less the named parts.
func dispatcher(seed uint64, parts []string) (clustersim.Master, error) {
	settings := dispatch.Settings{Seed: seed}
	if slices.Contains(parts, "no-pheromone") {
		settings.PheromoneWeight = new(0.0)
	}
	m, err := clustersim.NewDispatcher(settings)
	if slices.Contains(parts, "no-plans") {
		m = clustersim.WithoutPlans(m)
	}
	if slices.Contains(parts, "no-ordering") {
		m = clustersim.InArrivalOrder(m)
	}
	return m, err
}
