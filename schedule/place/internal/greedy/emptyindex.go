package greedy

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// An opening is what decides the rank of an empty node for a new task.
type opening struct {
	cost         float64
	size, usable float64 // of what is free: all of it, and what the tasks could use
}

func (p *Placer) openingOf(j int) opening {
	free := p.State.Free(j)
	o := opening{cost: p.model.Nodes[j].Cost, usable: p.usableRoom(free)}
	for r, amount := range free {
		o.size += float64(amount) * p.weights[r]
	}
	return o
}

// rank orders empty nodes as [Placer.rankByRule] does, apart from rounding.
func (o opening) rank(t *model.Task) rank {
	return rank{second: o.cost / (min(o.size, o.usable+t.Size) + epsilon), third: -o.size}
}

// An emptyBlock is some empty nodes of similar cost and size, with bounds that let a task pass over them all. It may
// still list nodes that have been opened.
type emptyBlock struct {
	nodes    []int
	bound    opening // at least as good as any of the nodes
	mostFree []int64 // by resource
}

// newEmptyBlocks splits the n empty nodes that take tasks into about √n blocks.
func (p *Placer) newEmptyBlocks() []emptyBlock {
	nodes := slices.DeleteFunc(slices.Clone(p.State.Empty.Items()), func(j int) bool { return p.model.Nodes[j].Closed })
	openings := make([]opening, len(p.model.Nodes))
	for _, j := range nodes {
		openings[j] = p.openingOf(j)
	}
	slices.SortFunc(nodes, func(j, k int) int {
		a, b := openings[j], openings[k]
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(b.size, a.size), cmp.Compare(b.usable, a.usable), j-k)
	})

	blockSize := 1 + int(math.Sqrt(float64(len(nodes))))
	blocks := make([]emptyBlock, 0, blockSize)
	for chunk := range slices.Chunk(nodes, blockSize) {
		blocks = append(blocks, p.newEmptyBlock(chunk))
	}
	return blocks
}

func (p *Placer) newEmptyBlock(nodes []int) emptyBlock {
	b := emptyBlock{
		nodes:    nodes,
		bound:    opening{cost: math.Inf(1), size: math.Inf(-1), usable: math.Inf(-1)},
		mostFree: make([]int64, p.model.Resources),
	}
	for _, j := range nodes {
		o := p.openingOf(j)
		b.bound.cost = min(b.bound.cost, o.cost)
		b.bound.size = max(b.bound.size, o.size)
		b.bound.usable = max(b.bound.usable, o.usable)
		for r, amount := range p.State.Free(j) {
			b.mostFree[r] = max(b.mostFree[r], amount)
		}
	}
	return b
}

func (b *emptyBlock) mayHold(t *model.Task) bool {
	return len(b.nodes) > 0 && model.Fits(t.Needs, b.mostFree)
}

// openByIndex is [Placer.open] among all empty nodes, for a new task that is no daemon. It is a branch and bound: it
// ranks the nodes of the most promising block, and then those of each block that might have a better one.
func (p *Placer) openByIndex(i int) Choice {
	if first := p.firstIfUniform(i, p.State.Empty.Items()); first.ideal {
		return first
	}
	p.cursor = p.cursor%max(p.State.Empty.Len(), 1) + 1 // where a scan of all empty nodes would leave it

	if p.index.empty == nil {
		p.index.empty = p.newEmptyBlocks()
	}
	t, blocks := &p.model.Tasks[i], p.index.empty
	p.Poll.Count(len(blocks) * workPerCandidate)

	first := mostPromising(blocks, t)
	if first == nil {
		return Nowhere
	}
	best, toBeat := p.amongBlock(i, first, Nowhere)
	for k := range blocks {
		b := &blocks[k]
		outranked := best.ideal && !b.bound.rank(t).before(toBeat)
		if b != first && !outranked && b.mayHold(t) {
			best, toBeat = p.amongBlock(i, b, best)
		}
	}
	return best
}

// mostPromising returns the block with the best bound among those that may hold a task, or nil.
func mostPromising(blocks []emptyBlock, t *model.Task) (best *emptyBlock) {
	for k := range blocks {
		b := &blocks[k]
		if b.mayHold(t) && (best == nil || b.bound.rank(t).before(best.bound.rank(t))) {
			best = b
		}
	}
	return best
}

// amongBlock is [Placer.Among] for the nodes of a block that are still empty. It also returns the rank of the choice,
// in the form that bounds have.
func (p *Placer) amongBlock(i int, b *emptyBlock, best Choice) (Choice, rank) {
	if slices.ContainsFunc(b.nodes, p.State.InUse.Has) {
		*b = p.newEmptyBlock(slices.DeleteFunc(b.nodes, p.State.InUse.Has))
	}
	best = p.Among(i, b.nodes, best)
	if !best.Found() {
		return best, rank{}
	}
	return best, p.openingOf(best.Node).rank(&p.model.Tasks[i])
}
