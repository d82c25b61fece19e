package metasched

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/internal/vector"
)

// Validate returns an error that matches [ErrInvalid] unless just one of Cost and Evaluate is set,
// and the other fields are in range. [Search] calls it.
func (p Problem) Validate() error {
	if p.Cost == nil && p.Evaluate == nil {
		return Invalidf("metasched: Problem.Cost is nil and so is Problem.Evaluate, want one of them")
	}
	fromCostlyRun := p.Costly != nil && p.Costly.cache != nil // which offers both
	if p.Cost != nil && p.Evaluate != nil && !fromCostlyRun {
		return Invalidf("metasched: Problem.Cost and Problem.Evaluate are both set, want one of them")
	}
	if p.MovesPerEvaluation < 0 {
		return Invalidf("metasched: Problem.MovesPerEvaluation is %d, want at least 0", p.MovesPerEvaluation)
	}
	if err := cmp.Or(p.validateSizes(), p.validateShape()); err != nil {
		return err
	}
	return p.Costly.validate(&p)
}

// validateShape checks the fields that suit only some shapes.
func (p Problem) validateShape() error {
	switch {
	case p.Link != nil && p.Shape != ShapeAdjacency:
		return Invalidf("metasched: Problem.Link is set and Shape is %v, want ShapeAdjacency", p.Shape)
	case len(p.Ordered) > 0 && len(p.Ordered) != len(p.Sizes):
		return Invalidf("metasched: Problem.Ordered has %d values, want none or %d, as Sizes has",
			len(p.Ordered), len(p.Sizes))
	case slices.Contains(p.Ordered, true) && p.Shape != ShapeFree:
		return Invalidf("metasched: Problem.Ordered is set and Shape is %v, want ShapeFree", p.Shape)
	}
	return nil
}

func (p Problem) validateSizes() error {
	if p.Shape < ShapeFree || p.Shape > ShapeAdjacency {
		return Invalidf("metasched: Problem.Shape is %v, want one of ShapeFree to ShapeAdjacency", p.Shape)
	}
	if p.Shape != ShapeFree && p.Sizes == nil {
		return Invalidf("metasched: Problem.Sizes is nil, want n times n for a permutation of n values")
	}
	for i, size := range p.Sizes {
		if size < 1 {
			return Invalidf("metasched: Problem.Sizes[%d] is %d, want at least 1", i, size)
		}
		if p.Shape != ShapeFree && size != len(p.Sizes) {
			return Invalidf("metasched: Problem.Sizes[%d] is %d, want %d, the length of a permutation with %v",
				i, size, len(p.Sizes), p.Shape)
		}
	}
	return nil
}

// hasChoice reports whether the problem has more than one vector.
func (p Problem) hasChoice() bool {
	return slices.ContainsFunc(p.Sizes, func(size int) bool { return size > 1 })
}

// Check returns an error that matches [ErrInvalid] unless x has the problem's sizes and shape.
// It does not ask whether x is feasible.
func (p Problem) Check(x []int) error {
	return p.check(produced, x)
}

const produced = "a vector from Init, Repair, a Walker or an operator"

// check takes the name that x has in the error.
func (p *Problem) check(name string, x []int) error {
	if err := vector.Check(x, p.Sizes, p.Shape != ShapeFree); err != nil {
		return Invalidf("metasched: %s %w", name, err)
	}
	return nil
}
