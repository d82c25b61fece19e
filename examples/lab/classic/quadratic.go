package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// quadratic is a quadratic assignment problem. A permutation x costs Σ a[i][j]·b[x[i]][x[j]].
type quadratic struct {
	a, b [][]int

	// The change that an exchange makes to the other facilities' terms is a sum over the rows of
	// these pairs. A symmetric matrix lets one pair do the work of two.
	pairs [][2][][]int
}

// parseQuadratic reads the QAPLIB format.
func parseQuadratic(text string) (metasched.Problem, error) {
	s := newScanner(text)
	n := s.count("facilities")
	q := &quadratic{
		a: s.matrix("an entry of the first matrix", n, n),
		b: s.matrix("an entry of the second matrix", n, n),
	}
	if err := s.end(); err != nil {
		return metasched.Problem{}, err
	}
	if most := total(q.a) * float64(slices.Max(slices.Concat(q.b...))); most > 1<<53 {
		return metasched.Problem{}, fmt.Errorf("a cost could reach %g, want at most 2⁵³", most)
	}
	ta, tb := transpose(q.a), transpose(q.b)
	switch {
	case slices.EqualFunc(q.a, ta, slices.Equal):
		q.pairs = [][2][][]int{{q.a, addTo(tb, q.b)}}
	case slices.EqualFunc(q.b, tb, slices.Equal):
		q.pairs = [][2][][]int{{addTo(ta, q.a), q.b}}
	default:
		q.pairs = [][2][][]int{{q.a, q.b}, {ta, tb}}
	}
	return metasched.Problem{
		Sizes:      slices.Repeat([]int{n}, n),
		Shape:      metasched.ShapePosition,
		Cost:       q.cost,
		NewWalker:  func(x []int) metasched.Walker { return &quadraticWalker{quadratic: q, x: x, cost: q.cost(x)} },
		NewBuilder: func() metasched.Builder { return &anyOrder{shuffled: newShuffled(n)} },
	}, nil
}

func total(matrix [][]int) (sum float64) {
	for _, value := range slices.Concat(matrix...) {
		sum += float64(value)
	}
	return sum
}

func addTo(sum, matrix [][]int) [][]int {
	for i, row := range matrix {
		for j, value := range row {
			sum[i][j] += value
		}
	}
	return sum
}

func (q *quadratic) cost(x []int) float64 {
	sum := 0
	for i, row := range q.a {
		sites := q.b[x[i]]
		for j, flow := range row {
			sum += flow * sites[x[j]]
		}
	}
	return float64(sum)
}

// A quadraticWalker exchanges the sites of two facilities. It takes the pairs in turn, which
// Connolly found better than at random.
type quadraticWalker struct {
	quadratic   *quadratic
	x           []int
	i, j        int
	cost, delta float64
}

func (w *quadraticWalker) Propose(*rand.Rand) (float64, bool) {
	w.j++
	if w.j >= w.i {
		w.i = w.i%(len(w.x)-1) + 1
		w.j = 0
	}
	x, i, j := w.x, w.i, w.j
	a, b := w.quadratic.a, w.quadratic.b
	u, v := x[i], x[j]
	delta := (a[i][i]-a[j][j])*(b[v][v]-b[u][u]) + (a[i][j]-a[j][i])*(b[v][u]-b[u][v])
	for _, pair := range w.quadratic.pairs {
		ai, aj := pair[0][i][:len(x)], pair[0][j][:len(x)]
		bu, bv := pair[1][u], pair[1][v]
		for k, site := range x {
			delta += (ai[k] - aj[k]) * (bv[site] - bu[site])
		}
		delta -= (ai[i]-aj[i])*(bv[u]-bu[u]) + (ai[j]-aj[j])*(bv[v]-bu[v])
	}
	w.delta = float64(delta)
	return w.delta, true
}

func (w *quadraticWalker) Accept() {
	w.x[w.i], w.x[w.j] = w.x[w.j], w.x[w.i]
	w.cost += w.delta
}

func (w *quadraticWalker) Cost() float64  { return w.cost }
func (w *quadraticWalker) CopyTo(x []int) { copy(x, w.x) }

// shuffled hands out positions in a new random order for each vector.
type shuffled struct {
	order []int
	done  int
}

func newShuffled(n int) shuffled {
	s := shuffled{order: make([]int, n)}
	for i := range s.order {
		s.order[i] = i
	}
	return s
}

func (s *shuffled) reset(rng *rand.Rand) {
	rng.Shuffle(len(s.order), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
	s.done = 0
}

func (s *shuffled) current() int { return s.order[s.done] }

// anyOrder is a builder with no preferences. It only keeps the last positions from always getting the leftovers.
type anyOrder struct{ shuffled shuffled }

func (b *anyOrder) Reset(rng *rand.Rand) { b.shuffled.reset(rng) }
func (b *anyOrder) Choose(int)           { b.shuffled.done++ }

func (b *anyOrder) Next(desirability []float64) int {
	for v := range desirability {
		desirability[v] = 1
	}
	return b.shuffled.current()
}
