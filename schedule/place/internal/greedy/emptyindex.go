package greedy

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// mostBlocksCompared is how many blocks a task ranks after it has found an ideal node. The bounds end the search
// sooner, unless the nodes of many blocks are nearly as good as each other.
const mostBlocksCompared = 8

// An opening is what decides the rank of an empty node for a new task.
type opening struct {
	cost         float64
	costPerSize  float64
	size, usable float64 // of what is free: all of it, and what the tasks could use
}

func (p *Placer) openingOf(j int) opening {
	free := p.State.Free(j)
	o := opening{cost: p.model.Nodes[j].Cost, usable: p.usableRoom(free)}
	for r, amount := range free {
		o.size += float64(amount) * p.weights[r]
	}
	o.costPerSize = o.cost / (o.size + epsilon)
	return o
}

// rank orders empty nodes as [Placer.rankByRule] does, apart from rounding.
func (o opening) rank(t *model.Task) rank {
	return rank{second: max(o.costPerSize, o.cost/(o.usable+t.Size+epsilon)), third: -o.size}
}

// An emptyBlock is some empty nodes of similar cost and size, with bounds that let a task pass over them all. It may
// still list nodes that have been opened.
type emptyBlock struct {
	nodes    []int
	bound    opening // at least as good as any of the nodes
	mostFree []int64 // by resource
	visited  int     // the placer's count of choices when the nodes were last ranked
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
		bound:    opening{cost: math.Inf(1), costPerSize: math.Inf(1), size: math.Inf(-1), usable: math.Inf(-1)},
		mostFree: make([]int64, p.model.Resources),
	}
	for _, j := range nodes {
		o := p.openingOf(j)
		b.bound.cost = min(b.bound.cost, o.cost)
		b.bound.costPerSize = min(b.bound.costPerSize, o.costPerSize)
		b.bound.size = max(b.bound.size, o.size)
		b.bound.usable = max(b.bound.usable, o.usable)
		for r, amount := range p.State.Free(j) {
			b.mostFree[r] = max(b.mostFree[r], amount)
		}
	}
	return b
}

// openByIndex is [Placer.open] among all empty nodes, for a new task that is no daemon. It is a best-first branch
// and bound over the blocks.
func (p *Placer) openByIndex(i int) Choice {
	if first := p.firstIfUniform(i, p.State.Empty.Items()); first.ideal {
		return first
	}
	p.cursor = p.cursor%max(p.State.Empty.Len(), 1) + 1 // where a scan of all empty nodes would leave it

	if p.index.empty == nil {
		p.index.empty = p.newEmptyBlocks()
	}
	t := &p.model.Tasks[i]
	best := Nowhere
	for compared := 0; compared < mostBlocksCompared; {
		b := p.mostPromisingBlock(t)
		if b == nil {
			break
		}
		if best.ideal {
			if mayWin := b.bound.rank(t).before(p.openingOf(best.Node).rank(t)); !mayWin {
				break
			}
			compared++
		}
		best = p.amongBlock(i, b, best)
	}
	return best
}

// mostPromisingBlock returns the block with the best bound, among those that may hold the current task and have not
// been visited for it, or nil.
func (p *Placer) mostPromisingBlock(t *model.Task) (best *emptyBlock) {
	p.Poll.Count(len(p.index.empty))
	var bestBound rank
	for k := range p.index.empty {
		b := &p.index.empty[k]
		if b.visited == p.choices || len(b.nodes) == 0 || !model.Fits(t.Needs, b.mostFree) {
			continue
		}
		if bound := b.bound.rank(t); best == nil || bound.before(bestBound) {
			best = b
			bestBound = bound
		}
	}
	return best
}

// amongBlock is [Placer.Among] for the nodes of a block that are still empty.
func (p *Placer) amongBlock(i int, b *emptyBlock, best Choice) Choice {
	if slices.ContainsFunc(b.nodes, p.State.InUse.Has) {
		*b = p.newEmptyBlock(slices.DeleteFunc(b.nodes, p.State.InUse.Has))
	}
	b.visited = p.choices
	return p.Among(i, b.nodes, best)
}
