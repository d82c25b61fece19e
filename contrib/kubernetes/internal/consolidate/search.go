package consolidate

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// A search frees one node after another, as long as the drain of all of them together is safe.
type search struct {
	*cluster
	maxMoves  int
	deadline  time.Time // zero for none
	outOfTime bool
}

// run starts once with the nodes that save most for each move, which is right when moves are scarce, and once with
// those that save most for their load, which is right when room is. It then tries whether an idle node pays for itself.
func (s *search) run(ctx context.Context) (best drain, err error) {
	byMoves := s.candidates(func(node int) float64 { return float64(len(s.residents[node])) })
	byLoad := s.candidates(s.load)
	order := byMoves
	for _, candidates := range [...][]int{byMoves, byLoad} {
		d, err := s.extend(ctx, drain{}, candidates)
		if err != nil {
			return drain{}, err
		}
		if s.saving(d) > s.saving(best) {
			best = d
			order = candidates
		}
	}

	for _, j := range s.idleNodes() {
		wider := best
		wider.opened = slices.Concat(best.opened, []int{j})
		d, err := s.extend(ctx, wider, order)
		if err != nil {
			return drain{}, err
		}
		const rounding = 1e-9
		if s.saving(d)-s.saving(best) > rounding*s.price(j) {
			best = d
		}
	}
	return s.confirm(ctx, best)
}

// confirm returns the drain, or the last that it grew from, which survives many more replays. The search has taken
// every drain that it could, and so tends to end at one that has passed by luck.
func (s *search) confirm(ctx context.Context, d drain) (drain, error) {
	if s.saving(d) <= 0 {
		return drain{}, nil
	}
	pairs := (len(s.tasksOn(d.freed)) + len(s.waiting)) * len(s.Nodes)
	sets := min(max(confirmationPairs/pairs, 1), mostConfirmations)
	for k := range uint64(sets) {
		if err := ctx.Err(); err != nil {
			return drain{}, err
		}
		if !s.survivesReplays(d, screeningSeed+1+k) {
			return s.confirm(ctx, *d.smaller)
		}
	}
	return d, nil
}

// extend adds to a drain each of the candidates that it can. While that goes well, it tries twice as many at a time.
func (s *search) extend(ctx context.Context, d drain, candidates []int) (drain, error) {
	for batch := 1; ; {
		added, rest := s.nextBatch(d, candidates, batch)
		if len(added) == 0 {
			return d, nil
		}
		if !s.deadline.IsZero() && time.Now().After(s.deadline) {
			s.outOfTime = true
			return d, nil
		}

		larger := drain{freed: slices.Concat(d.freed, added), opened: d.opened, smaller: new(d)}
		found, err := s.planMoves(ctx, &larger)
		switch {
		case err != nil:
			return drain{}, err
		case found && s.survivesReplays(larger, screeningSeed):
			d = larger
			candidates = rest
			batch *= 2
		case len(added) == 1:
			candidates = rest
			batch = 1
		default:
			batch = 1
		}
	}
}

// nextBatch returns up to size of the first candidates that a drain has moves left for, and the candidates after them.
func (s *search) nextBatch(d drain, candidates []int, size int) (batch, rest []int) {
	movesLeft := s.maxMoves - len(s.tasksOn(d.freed))
	for k, j := range candidates {
		if len(batch) == size {
			break
		}
		if moves := len(s.residents[j]); moves <= movesLeft && !slices.Contains(d.freed, j) {
			batch = append(batch, j)
			movesLeft -= moves
			rest = candidates[k+1:]
		}
	}
	return batch, rest
}

// candidates returns the nodes that evictions could free, by their price for each unit of some effort, highest first.
func (s *search) candidates(effort func(node int) float64) (nodes []int) {
	merit := make([]float64, len(s.Nodes))
	for j := range s.Nodes {
		if s.isOptional(j) && !s.isIdle(j) && !slices.ContainsFunc(s.residents[j], s.mustStay) {
			nodes = append(nodes, j)
			merit[j] = s.price(j) / effort(j)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(merit[b], merit[a]) })
	return nodes
}

// load returns the greatest share that a node's tasks demand of any of the whole cluster's resources.
func (s *search) load(node int) (share float64) {
	for r := range s.resources {
		var demand float64
		for _, i := range s.residents[node] {
			demand += float64(s.demand[i][r])
		}
		share = max(share, demand/max(s.total[r], 1))
	}
	return share
}

// idleNodes returns the idle nodes, cheapest first.
func (s *search) idleNodes() (nodes []int) {
	for j := range s.Nodes {
		if s.isIdle(j) {
			nodes = append(nodes, j)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(s.price(a), s.price(b)) })
	return nodes
}
