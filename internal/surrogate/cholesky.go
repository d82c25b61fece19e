package surrogate

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A cholesky holds the rows, up to the diagonal, of the lower triangular L for which L·Lᵀ is some symmetric matrix.
// It grows a row at a time. gonum's mat.Cholesky can too, but estimates its condition at each, which made a search
// three times as slow.
type cholesky [][]float64

// extend adds the last row of a matrix that has grown by one, and keeps its memory. It returns false, and changes
// nothing, if that matrix is not positive definite.
func (l *cholesky) extend(row []float64) bool {
	n := len(*l)
	l.forward(0, row[:n])
	rest := row[n] - floats.Dot(row[:n], row[:n])
	if !(rest > 0) {
		return false
	}
	row[n] = math.Sqrt(rest)
	*l = append(*l, row)
	return true
}

// forward replaces v with L⁻¹·v. It leaves out the first so many elements of both, which are 0.
func (l cholesky) forward(zeros int, v []float64) {
	for k := range v {
		row := l[zeros+k][zeros:]
		v[k] = (v[k] - floats.Dot(row[:k], v[:k])) / row[k]
	}
}

// solve replaces v with the inverse of the matrix, times v.
func (l cholesky) solve(v []float64) {
	l.forward(0, v)
	for k := len(v) - 1; k >= 0; k-- {
		v[k] /= l[k][k]
		floats.AddScaled(v[:k], -v[k], l[k][:k])
	}
}

// inverse returns a func that gives the elements of the inverse of the matrix, for a <= b.
func (l cholesky) inverse() func(a, b int) float64 {
	columns := make([][]float64, len(l)) // of L⁻¹, from the diagonal down
	for a := range columns {
		columns[a] = make([]float64, len(l)-a)
		columns[a][0] = 1
		l.forward(a, columns[a])
	}
	return func(a, b int) float64 { return floats.Dot(columns[a][b-a:], columns[b]) }
}
