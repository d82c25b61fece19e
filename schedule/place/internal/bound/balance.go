package bound

import (
	"math"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A nodeLoad is one resource of a node.
type nodeLoad struct {
	capacity float64
	fixed    float64 // the load that the fixed tasks make
	room     float64 // the most that the model's tasks can add
}

// balanceBound bounds the objective of balance by water-filling, for one resource at a time.
func balanceBound(m *model.Model, tasks []int, room [][]int64) (sum float64) {
	grains := make([]int64, m.Resources)
	for _, i := range tasks {
		for _, n := range m.Tasks[i].Needs {
			grains[n.Resource] = gcd(grains[n.Resource], n.Amount)
		}
	}

	for r, amount := range totalDemand(m, tasks) {
		var f filling
		f.grain = float64(max(grains[r], 1))
		f.amount = amount
		f.addNodes(m, room, r)
		sum += f.leastSquares() / max(m.Capacity[r], 1)
	}
	for j := range m.Nodes {
		if m.Nodes[j].AlwaysInUse {
			sum += m.Nodes[j].Cost
		}
	}
	return sum * margin
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// A filling shares an amount of one resource among the nodes, in multiples of a grain that divides every demand.
type filling struct {
	amount, grain float64
	loads         []nodeLoad
	counts        []float64 // of the nodes that have each load
}

func (f *filling) addNodes(m *model.Model, room [][]int64, r int) {
	index := map[nodeLoad]int{}
	for j := range m.Nodes {
		n := &m.Nodes[j]
		if n.Capacity[r] == 0 {
			continue
		}
		v := nodeLoad{
			capacity: float64(n.Capacity[r]),
			fixed:    float64(n.Capacity[r] - n.Free[r]),
			room:     float64(room[j][r]),
		}
		if _, known := index[v]; !known {
			index[v] = len(f.loads)
			f.loads = append(f.loads, v)
			f.counts = append(f.counts, 0)
		}
		f.counts[index[v]]++
	}
}

// leastSquares bounds the sum of load² / capacity. Every level gives a bound, by Lagrangian relaxation, and the best is
// the level at which the nodes take just the amount.
func (f *filling) leastSquares() float64 {
	const bisections = 80

	low, high := 0.0, 1.0
	for range bisections {
		level := (low + high) / 2
		if taken, _ := f.fillTo(level); taken < f.amount {
			low = level
		} else {
			high = level
		}
	}
	taken, squares := f.fillTo(low)
	return squares + 2*low*(f.amount-taken)
}

// fillTo brings each node as near to a utilisation as it can get. It returns what they take, and their sum of squares.
func (f *filling) fillTo(level float64) (taken, squares float64) {
	for k, v := range f.loads {
		grains := math.Round((level*v.capacity - v.fixed) / f.grain)
		added := f.grain * max(min(grains, math.Floor(v.room/f.grain)), 0)
		load := v.fixed + added
		taken += f.counts[k] * added
		squares += f.counts[k] * load * load / v.capacity
	}
	return taken, squares
}
