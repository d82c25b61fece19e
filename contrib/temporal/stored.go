package temporal

import (
	"bytes"
	"context"
	"slices"
)

// verify returns those costs of a stored result that may be used, and leaves the others empty.
//
// The server keeps results by the ID, which users may forget to change along with the cost. So before an Evaluator
// uses any, it evaluates one of their vectors again. If that gives another cost, as it also does with noise, the
// Evaluator uses no stored result from then on.
func (e *Evaluator) verify(ctx context.Context, vectors, stored [][]byte) ([][]byte, error) {
	sample := slices.IndexFunc(stored, func(costs []byte) bool { return len(costs) > 0 })
	if sample < 0 || e.refuted.Load() {
		return nil, nil
	}
	if e.confirmed.Load() {
		return stored, nil
	}

	repeat := e.newExecution(vectors[sample : sample+1])
	repeat.afresh = true
	result, err := repeat.await(ctx)
	if err != nil {
		return nil, err
	}
	costs := make([][]byte, len(stored))
	copy(costs[sample:], result.Costs)
	if !bytes.Equal(costs[sample], stored[sample]) {
		e.refuted.Store(true)
		return costs, nil
	}
	e.confirmed.Store(true)
	return stored, nil
}
