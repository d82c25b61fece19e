package schedule

import (
	"context"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/search"
)

// An Encoding is a scheduling problem as a [metasched.Problem], for running solvers on
// it directly, as when comparing them. Unlike [Solve], it gives them no warm start and
// no greedy plan to fall back on.
type Encoding struct {
	// Problem has a position for each task, whose values are slots. Its cost is the
	// objective, plus a penalty above any objective for each task that is crowded out.
	// Every vector stands for a plan that breaks no constraint.
	Problem metasched.Problem

	model *model.Model
	space *search.Space
}

// Encode returns the encoding that [Solve] uses: each task is limited to the slots that
// prices make promising, and the problem has every accelerator.
func Encode(ctx context.Context, p Problem) (*Encoding, error) {
	if len(p.Tasks) == 0 {
		return EncodePlain(ctx, p)
	}
	pl, err := newPlanner(&p, nil, clock.Start(ctx, 0, 1))
	if err != nil {
		return nil, err
	}
	incumbent, err := pl.greedyIncumbent()
	if err != nil {
		return nil, err
	}

	request := incumbent.pricingRequest(incumbent.assignment.Placed())
	request.NeedPairs = true
	prices, pairs := pricing.Relax(pl.model, pl.clock, request)
	if pairs == nil {
		return nil, pl.clock.Err()
	}

	starts := []model.Assignment{incumbent.assignment}
	candidates := search.NewCandidates(pl.model, pl.clock, prices, pairs, starts)
	if candidates == nil {
		return nil, pl.clock.Err()
	}
	return &Encoding{Problem: pl.accelerated(candidates), model: pl.model, space: candidates.Space()}, nil
}

// maxPlainOptions bounds the memory of a plain encoding.
const maxPlainOptions = 1 << 25

// EncodePlain returns the textbook encoding, with no accelerators: a task's values are
// all the slots that can run it, in order. If every node has one slot and can run every
// task, value j is node j. Tasks times slots may be at most 2²⁵.
func EncodePlain(ctx context.Context, p Problem) (*Encoding, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}

	slots := 0.0
	for j := range p.Nodes {
		slots += float64(min(p.Nodes[j].slots(), len(p.Tasks)))
	}
	if options := slots * float64(len(p.Tasks)); options > maxPlainOptions {
		return nil, metasched.Invalidf("schedule: tasks times slots is %.0f, want at most %d for a plain encoding",
			options, maxPlainOptions)
	}

	c := clock.Start(ctx, 0, 1)
	m, err := compile(&p, nil, c)
	if err != nil {
		return nil, err
	}
	space := search.Plain(m, c)
	if err := c.Err(); err != nil {
		return nil, err
	}
	return &Encoding{Problem: space.Problem(), model: m, space: space}, nil
}

// Decode returns the node and the slot of each task under x, ready for [Evaluate].
func (e *Encoding) Decode(x []int) (assignment, slots []int, err error) {
	if err := e.space.Check(x); err != nil {
		return nil, nil, err
	}
	a := e.space.Decode(x)
	return a.Node, e.model.SlotsOf(a), nil
}
