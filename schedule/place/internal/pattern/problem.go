package pattern

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// The linear programme has a row for each kind and each stock, and its time grows with the cube of their number.
const (
	mostKinds   = 256
	mostStocks  = 64
	leastCopies = 4 // the mean number of tasks of a kind at which patterns pay
)

// A problem is a cutting-stock problem.
type problem struct {
	model  *model.Model
	kinds  []kind
	kindOf []int // by task; None for a task that is left to the greedy rule
	stocks []stock

	// filled has the patterns of the nodes that are in no stock, by node.
	filled [][]entry
}

// A kind is a set of tasks with the same needs, that may use the same nodes.
type kind struct {
	*model.Task // one of them
	tasks       []int
	demand      int // how many of them the stocks have to take
	perNode     int // the most that their rules let share a node
}

// A stock is a set of nodes that are alike for every kind.
type stock struct {
	nodes []int
	free  []int64
	cost  float64
	most  []int // by kind: how many tasks a node could hold
}

// A pattern is a way to fill a node of a stock.
type pattern struct {
	stock   int
	entries []entry
}

type entry struct{ kind, count int }

// A use is a pattern with the number of nodes that get it.
type use struct {
	pattern
	times int
}

// newProblem returns the problem of packing all the tasks of a model anew, or nil if patterns do not suit them. It
// keeps room for the tasks that are pinned, and fills the nodes in use that are like few others by a greedy rule.
func newProblem(m *model.Model, stop func() bool) *problem {
	p := &problem{model: m, filled: make([][]entry, len(m.Nodes))}
	if suits := p.findKinds(); !suits {
		return nil
	}

	s := state.New(m)
	for i, j := range s.Node {
		if j != model.None && p.kindOf[i] != model.None {
			s.Remove(i)
		}
	}
	placer := greedy.NewPlacer(s, greedy.BestFit)
	placer.Poll.Stop = stop
	for i := range m.Tasks {
		if m.Tasks[i].Pin != model.None && s.Waiting.Has(i) {
			placer.Place(i)
		}
	}
	if odd := p.findStocks(s); len(odd) > 0 {
		placer.PlaceWaitingOn(odd)
	}

	for k := range p.kinds {
		for _, i := range p.kinds[k].tasks {
			switch j := s.Node[i]; {
			case j == model.None:
				p.kinds[k].demand++
			case len(p.filled[j]) > 0 && p.filled[j][len(p.filled[j])-1].kind == k:
				p.filled[j][len(p.filled[j])-1].count++
			default:
				p.filled[j] = append(p.filled[j], entry{kind: k, count: 1})
			}
		}
	}
	return p
}

// findKinds groups the tasks, keeps the largest groups, and reports whether those have nearly all the tasks.
func (p *problem) findKinds() bool {
	type identity struct {
		needs string
		class *model.Class
		cards int
	}
	m := p.model
	index := map[identity]int{}
	var key []byte
	candidates := 0
	for i := range m.Tasks {
		t := &m.Tasks[i]
		if t.Unplaceable || t.Pin != model.None || t.Daemon || len(t.Needs) == 0 {
			continue
		}
		candidates++
		key = key[:0]
		for _, n := range t.Needs {
			key = binary.AppendVarint(binary.AppendVarint(key, int64(n.Resource)), n.Amount)
		}
		id := identity{needs: string(key), class: t.Class, cards: t.Cards}
		if _, known := index[id]; !known {
			index[id] = len(p.kinds)
			p.kinds = append(p.kinds, kind{Task: t})
		}
		p.kinds[index[id]].tasks = append(p.kinds[index[id]].tasks, i)
	}

	slices.SortStableFunc(p.kinds, func(a, b kind) int { return len(b.tasks) - len(a.tasks) })
	p.kinds = p.kinds[:min(len(p.kinds), mostKinds)]
	p.kindOf = slices.Repeat([]int{model.None}, len(m.Tasks))
	covered := 0
	for k := range p.kinds {
		for _, i := range p.kinds[k].tasks {
			p.kindOf[i] = k
		}
		p.kinds[k].perNode = p.mostOnOneNode(p.kinds[k].tasks)
		covered += len(p.kinds[k].tasks)
	}
	return covered >= leastCopies*max(len(p.kinds), 1) && 10*covered >= 9*candidates
}

// mostOnOneNode returns how many of some tasks their rules of the kinds Apart and AtMost let share a node.
func (p *problem) mostOnOneNode(tasks []int) (count int) {
	taken := map[int32]int{}
	for _, i := range tasks {
		roles := p.model.Tasks[i].Roles
		full := slices.ContainsFunc(roles, func(role model.Role) bool {
			r := &p.model.Rules[role.Rule]
			limits := role.Subject && role.Other && (r.Kind == model.Apart || r.Kind == model.AtMost)
			return limits && taken[role.Rule] >= max(r.Limit, 1)
		})
		if full {
			continue
		}
		count++
		for _, role := range roles {
			taken[role.Rule]++
		}
	}
	return count
}

// findStocks groups the open nodes, and keeps the largest groups. It returns the other nodes that are in use.
func (p *problem) findStocks(s *state.State) (odd []int) {
	m := p.model
	var classes []*model.Class
	for _, k := range p.kinds {
		if !slices.Contains(classes, k.Class) {
			classes = append(classes, k.Class)
		}
	}

	index := map[string]int{}
	var key []byte
	for j := range m.Nodes {
		if m.Nodes[j].Closed {
			continue
		}
		key = binary.AppendVarint(key[:0], int64(m.Nodes[j].Shape))
		for _, free := range s.Free(j) {
			key = binary.AppendVarint(key, free)
		}
		for c, class := range classes {
			if class.Has(j) {
				key = binary.AppendVarint(key, int64(c))
			}
		}
		if _, known := index[string(key)]; !known {
			index[string(key)] = len(p.stocks)
			p.stocks = append(p.stocks, stock{})
		}
		k := index[string(key)]
		p.stocks[k].nodes = append(p.stocks[k].nodes, j)
	}

	slices.SortStableFunc(p.stocks, func(a, b stock) int { return len(b.nodes) - len(a.nodes) })
	kept := min(len(p.stocks), mostStocks)
	for _, rare := range p.stocks[kept:] {
		odd = append(odd, slices.DeleteFunc(rare.nodes, s.Empty.Has)...)
	}
	p.stocks = p.stocks[:kept]
	for k := range p.stocks {
		p.describe(&p.stocks[k], s)
	}
	return odd
}

// describe fills in a stock from its first node.
func (p *problem) describe(st *stock, s *state.State) {
	j := st.nodes[0]
	st.free = slices.Clone(s.Free(j))
	if s.Empty.Has(j) {
		st.cost = p.model.Nodes[j].Cost
	}

	for _, k := range p.kinds {
		most := min(k.perNode, timesThatFit(k.Needs, st.free))
		if k.Cards > 0 {
			shares := 0
			for _, card := range s.CardsOf(j) {
				if k.CanUse(card) {
					shares += card.Free / k.Share
				}
			}
			most = min(most, shares/k.Cards)
		}
		if !k.Class.Has(j) {
			most = 0
		}
		st.most = append(st.most, most)
	}
}

// timesThatFit returns how often some needs fit in some free amounts.
func timesThatFit(needs []model.Need, free []int64) int {
	times := int64(math.MaxInt32)
	for _, n := range needs {
		if free[n.Resource] < n.Amount {
			return 0
		}
		times = min(times, free[n.Resource]/n.Amount)
	}
	return int(times)
}
