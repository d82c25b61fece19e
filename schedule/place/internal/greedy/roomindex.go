package greedy

import (
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

const (
	// With fewer units or nodes than these, an index costs more than it saves.
	leastIndexedUnits = 2048
	leastIndexedNodes = 512

	// shardSize is the most nodes in use that a task looks at before it opens another.
	shardSize = 1 << 16
)

// A roomIndex finds the nodes in use that have room for a task, while a large problem is filled.
//
// Up to shardSize nodes it is one table, in the order of the state's own list, so it changes no choice. More nodes are
// split into shards, which the tasks take in turn. Each shard is then packed as a problem of that size would be, and
// the time for a task does not grow with the problem.
type roomIndex struct {
	state     *state.State
	scales    []scale
	shardSize int

	shards    []*roomTable
	turn      int        // the shard of the current task, which also gets the node that the task opens
	locations []location // by node
	indexed   int        // the number of nodes in all shards
	mark      int        // the state's mark at the last update

	empty []emptyBlock // the other nodes; nil until one is to be opened
}

// A location says where a node is in an index. The zero value is nowhere.
type location struct {
	shard *roomTable
	place int
}

// indexFor returns an index for placing so many units, or nil if a plain scan does as well.
func (p *Placer) indexFor(units int) *roomIndex {
	if !p.thorough() || units < leastIndexedUnits || len(p.model.Nodes) < leastIndexedNodes {
		return nil
	}
	return newRoomIndex(p.State, shardSize)
}

func newRoomIndex(s *state.State, shardSize int) *roomIndex {
	x := &roomIndex{state: s, scales: newScales(s.Model), shardSize: min(shardSize, len(s.Model.Nodes))}
	x.rebuild(1)
	return x
}

// rebuild deals the nodes in use out to at least so many new shards.
func (x *roomIndex) rebuild(shards int) {
	inUse := x.state.InUse.Items()
	x.shards = make([]*roomTable, max(shards, (len(inUse)+x.shardSize-1)/x.shardSize))
	for k := range x.shards {
		x.shards[k] = newRoomTable(x.state, x.scales, x.shardSize)
	}
	x.locations = make([]location, len(x.state.Model.Nodes))
	x.indexed = 0
	for k, j := range inUse {
		x.add(j, x.shards[k%len(x.shards)])
	}
	x.mark = x.state.Mark()
}

func (x *roomIndex) add(j int, shard *roomTable) {
	x.locations[j] = location{shard: shard, place: shard.add(j)}
	x.indexed++
}

// advance takes in the state's changes, and gives the next shard its turn. Since the last call, the state must not have
// been committed, nor undone to an earlier mark, and no node that was in use then may have been emptied.
func (x *roomIndex) advance() {
	for _, c := range x.state.ChangesSince(x.mark) {
		x.update(c.From)
		x.update(c.To)
	}
	x.mark = x.state.Mark()

	opened := x.state.InUse.Items()[x.indexed:]
	if shard := x.shards[x.turn]; len(shard.nodes)+len(opened) > x.shardSize {
		x.rebuild(2 * len(x.shards))
	} else {
		for _, j := range opened {
			x.add(j, shard)
		}
	}
	x.turn = (x.turn + 1) % len(x.shards)
}

// update notes what a node has free, if it is in the index. It may be None.
func (x *roomIndex) update(j int) {
	if j != model.None && x.locations[j].shard != nil {
		x.locations[j].shard.update(x.locations[j].place)
	}
}

// anywhereByIndex is inUseThenEmpty for all nodes. The other shards than the task's own are its last resort.
func (p *Placer) anywhereByIndex(i int, best Choice) Choice {
	x := p.index
	x.advance()
	best = p.scanTable(i, x.shards[x.turn], best)
	if t := &p.model.Tasks[i]; p.mustOpen(best) && t.IsNew() && !t.Daemon {
		best = p.openByIndex(i)
	} else {
		best = p.thenEmpty(i, p.State.Empty.Items(), best)
	}
	for k := 1; k < len(x.shards) && !best.ideal; k++ {
		best = p.scanTable(i, x.shards[(x.turn+k)%len(x.shards)], best)
	}
	return best
}

// scanTable is [Placer.scan] for the nodes of a table.
func (p *Placer) scanTable(i int, t *roomTable, best Choice) Choice {
	t.require(p.model.Tasks[i].Needs)
	return p.scan(i, nodeList{nodes: t.nodes, table: t}, best, p.candidates())
}
