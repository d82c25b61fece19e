// Package consolidate finds nodes that a cluster can do without, and the evictions that free them.
//
// Nobody can tell Kubernetes where an evicted pod is to land. So a plan only empties whole nodes, which are cordoned
// first, and it is kept only if it also works when the scheduler chooses other nodes than the plan does.
package consolidate

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
)

// Options limit a plan, and price its nodes.
type Options struct {
	// MaxMoves is the most pods to evict.
	MaxMoves int

	// Time is how long to look for further nodes to free. 0 means until there are none.
	Time time.Duration

	// Price is as in [kubernetes.Options].
	Price func(*corev1.Node) float64
}

// formatVersion is the version of a Plan's JSON.
const formatVersion = 1

// A Plan says how to free some nodes. No list is nil.
type Plan struct {
	Version int `json:"version"`

	// Cordon lists the nodes to cordon before the first wave: the freed ones, and idle ones that would draw evicted
	// pods.
	Cordon []string `json:"cordon"`

	// Waves holds the evictions. A wave may begin once the replacements of the one before are ready.
	Waves [][]Move `json:"waves"`

	// Freed lists the nodes that are left with daemons only, and TakenIntoUse the idle nodes that the moves need.
	Freed        []string `json:"freed"`
	TakenIntoUse []string `json:"takenIntoUse"`

	// Waiting lists the pods, as "namespace/name", that the cluster has no place for even now.
	Waiting []string `json:"waiting"`

	// Blocked maps each node that a pod keeps in use, because that may not be evicted, to the first such pod.
	Blocked map[string]string `json:"blocked"`

	// The prices are those of the nodes in use, once the pods that wait and fit are placed.
	PriceBefore float64 `json:"priceBefore"`
	PriceAfter  float64 `json:"priceAfter"`

	// OutOfTime is true if more time might have freed more.
	OutOfTime bool `json:"outOfTime"`
}

// A Move is an eviction. To is a node that has room for the replacement; the scheduler may choose another.
type Move struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// Find returns the plan with the greatest saving that it finds.
func Find(ctx context.Context, objects kubernetes.Cluster, options Options) (Plan, error) {
	c, err := newCluster(ctx, objects, options)
	if err != nil {
		return Plan{}, err
	}
	s := &search{cluster: c, maxMoves: options.MaxMoves}
	if options.Time > 0 {
		s.deadline = time.Now().Add(options.Time)
	}
	best, err := s.run(ctx)
	if err != nil {
		return Plan{}, err
	}
	plan := c.describe(best)
	plan.OutOfTime = s.outOfTime
	if options.MaxMoves <= 0 { // then every pod must stay
		clear(plan.Blocked)
	}
	return plan, nil
}

func (c *cluster) describe(d drain) Plan {
	plan := Plan{
		Version: formatVersion, Waves: [][]Move{}, Waiting: []string{}, Blocked: map[string]string{},
		Cordon: []string{}, Freed: []string{}, TakenIntoUse: []string{},
	}
	for _, wave := range d.waves {
		var moves []Move
		for _, m := range wave {
			pod := c.Pods[m.task]
			moves = append(moves, Move{
				Namespace: pod.Namespace, Pod: pod.Name, From: pod.Spec.NodeName, To: c.Nodes[m.to].Name,
			})
		}
		plan.Waves = append(plan.Waves, moves)
	}

	evicted := c.tasksOn(d.freed)
	for j, node := range c.Nodes {
		switch {
		case slices.Contains(d.freed, j):
			plan.Freed = append(plan.Freed, node.Name)
			plan.Cordon = append(plan.Cordon, node.Name)
		case slices.Contains(d.opened, j):
			plan.TakenIntoUse = append(plan.TakenIntoUse, node.Name)
		case c.isIdle(j) && slices.ContainsFunc(evicted, func(i int) bool { return c.accepts(i, j) }):
			plan.Cordon = append(plan.Cordon, node.Name)
		}
		if k := slices.IndexFunc(c.residents[j], c.mustStay); k >= 0 && c.price(j) > 0 {
			plan.Blocked[node.Name] = c.Problem.Tasks[c.residents[j][k]].Name
		}
		if !c.isIdle(j) {
			plan.PriceBefore += c.price(j)
		}
	}
	plan.PriceAfter = plan.PriceBefore - c.saving(d)

	for _, i := range c.waiting {
		if c.nodeOf[i] == none {
			plan.Waiting = append(plan.Waiting, c.Problem.Tasks[i].Name)
		}
	}
	for _, held := range c.Held {
		plan.Waiting = append(plan.Waiting, held.Pod.Namespace+"/"+held.Pod.Name)
	}
	slices.Sort(plan.Waiting)
	return plan
}
