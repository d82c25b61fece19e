package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/metasched/metasched"
)

// tours is a travelling salesman problem. A vector lists the cities in the order of their visits.
type tours struct {
	distance [][]int32
	nearest  [][]int // of each city
}

func newTours(cities []city) *tours {
	const neighbours = 8
	t := &tours{}
	for a, from := range cities {
		row, nearest := make([]int32, len(cities)), make([]int, 0, neighbours+1)
		for b, to := range cities {
			row[b] = int32(math.Round(math.Hypot(to.x-from.x, to.y-from.y)))
			if b != a && (len(nearest) < neighbours || row[b] < row[nearest[neighbours-1]]) {
				at, _ := slices.BinarySearchFunc(nearest, b, func(c, b int) int { return cmp.Compare(row[c], row[b]) })
				nearest = slices.Insert(nearest, at, b)[:min(len(nearest)+1, neighbours)]
			}
		}
		t.distance, t.nearest = append(t.distance, row), append(t.nearest, nearest)
	}
	return t
}

func (t *tours) length(x []int) float64 {
	sum, from := 0, x[len(x)-1]
	for _, to := range x {
		sum, from = sum+int(t.distance[from][to]), to
	}
	return float64(sum)
}

func (t *tours) problem() metasched.Problem {
	n, nearness := len(t.distance), sync.OnceValue(t.nearness)
	return metasched.Problem{
		Sizes: slices.Repeat([]int{n}, n), Shape: metasched.ShapeAdjacency, Cost: t.length,
		NewBuilder: func() metasched.Builder { return &tourBuilder{nearness: nearness()} },
		NewWalker: func(x []int) metasched.Walker {
			w := &tourWalker{tours: t, x: x, where: make([]int, n), length: t.length(x)}
			for i, c := range x {
				w.where[c] = i
			}
			return w
		},
	}
}

func (t *tours) nearness() [][]float64 {
	rows := make([][]float64, len(t.distance))
	for a, distances := range t.distance {
		rows[a] = make([]float64, len(distances))
		for b, d := range distances {
			rows[a][b] = 1 / (float64(d) + 0.1)
		}
	}
	return rows
}

// A tourBuilder prefers the cities near the last one.
type tourBuilder struct {
	nearness      [][]float64
	visited, last int
}

func (b *tourBuilder) Reset(*rand.Rand) { b.visited = 0 }
func (b *tourBuilder) Choose(city int)  { b.visited, b.last = b.visited+1, city }

func (b *tourBuilder) Next(desirability []float64) int {
	if b.visited > 0 {
		copy(desirability, b.nearness[b.last])
		return b.visited
	}
	for c := range desirability {
		desirability[c] = 1
	}
	return 0
}

// A tourWalker joins a city to one of its nearest, by a 2-opt or an Or-opt move.
type tourWalker struct {
	tours         *tours
	x, where      []int
	length, delta float64

	// A move is up to three exchanges.
	exchanges [3][4]int
	count     int
}

// step returns the city after c, in the direction 1 or -1.
func (w *tourWalker) step(c, direction int) int {
	switch at := w.where[c] + direction; at {
	case -1:
		return w.x[len(w.x)-1]
	case len(w.x):
		return w.x[0]
	default:
		return w.x[at]
	}
}

func (w *tourWalker) Propose(rng *rand.Rand) (float64, bool) {
	d, a, bits := w.tours.distance, rng.IntN(len(w.x)), rng.Uint32()
	nearest := w.tours.nearest[a]
	c, direction := nearest[int(bits>>16)*len(nearest)>>16], int(bits&2)-1
	if bits&1 == 0 {
		b, e := w.step(a, direction), w.step(c, direction)
		w.exchanges[0], w.count = [4]int{a, b, c, e}, 1
		w.delta = float64(d[a][c] + d[b][e] - d[a][b] - d[c][e])
		return w.delta, b != c && e != a
	}

	// The cities from a to last leave their place between before and after, and go between c and e.
	before, last := w.step(a, -direction), a
	for range (bits >> 3 & 0xff) % 3 {
		if last = w.step(last, direction); last == c {
			return 0, false
		}
	}
	after, e := w.step(last, direction), w.step(c, int(bits>>1&2)-1)
	first, second := c, e // in the direction of travel
	if w.count = 3; e != w.step(c, direction) {
		first, second, w.count = e, c, 2
	}
	w.exchanges = [3][4]int{{before, a, first, second}, {before, first, after, last}, {first, last, a, second}}
	w.delta = float64(d[before][after] + d[c][a] + d[last][e] - d[before][a] - d[last][after] - d[c][e])
	return w.delta, len(w.x) > 5 && first != before && first != last && second != before
}

func (w *tourWalker) Accept() {
	for _, e := range w.exchanges[:w.count] {
		w.exchange(e[0], e[1], e[2], e[3])
	}
	w.length += w.delta
}

// exchange replaces the edges a–b and c–d, which point the same way, by a–c and b–d. It reverses the shorter side.
func (w *tourWalker) exchange(a, b, c, d int) {
	if w.step(a, 1) != b {
		a, b, c, d = d, c, b, a
	}
	n, i, j := len(w.x), w.where[b], w.where[c]
	count := (j-i+n)%n + 1
	if 2*count > n {
		i, j, count = w.where[d], w.where[a], n-count
	}
	for range count / 2 {
		w.x[i], w.x[j] = w.x[j], w.x[i]
		w.where[w.x[i]], w.where[w.x[j]] = i, j
		if i++; i == n {
			i = 0
		}
		if j--; j < 0 {
			j = n - 1
		}
	}
}

func (w *tourWalker) Cost() float64  { return w.length }
func (w *tourWalker) CopyTo(x []int) { copy(x, w.x) }
