package workflow

import (
	"fmt"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
)

// ErrConstraint matches the error of [Evaluate] for a plan that breaks a hard constraint. It is the same
// error in every planner. A plan of the wrong lengths or ranges matches [metasched.ErrInvalid] instead.
var ErrConstraint = items.ErrConstraint

// horizonInWords is model.Horizon, as errors give it.
const horizonInWords = "36 years"

var errHorizon = metasched.Invalidf(
	"it would not finish within %s; look at its times, its transfers and its calendar", horizonInWords)

func (p *Problem) describeTask(i int) string { return items.Describe("task", i, p.Tasks[i].Name) }
func (p *Problem) describeNode(j int) string { return items.Describe("node", j, p.Nodes[j].Name) }

// invalidTask returns the error for a problem whose task i is invalid.
func (p *Problem) invalidTask(i int, cause error) error {
	return metasched.Invalidf("workflow: %s: %w", p.describeTask(i), cause)
}

// invalidPair returns the error for a problem that gives task i an invalid time or cost on node j.
func (p *Problem) invalidPair(i, j int, cause error) error {
	return p.invalidTask(i, fmt.Errorf("on %s: %w", p.describeNode(j), cause))
}

// brokenBy returns the error for a plan in which task i fails the check.
func (p *Problem) brokenBy(i int, cause error) error {
	return items.Broken("workflow", p.describeTask(i), cause)
}

// malformed marks an error, if there is one, as invalid input and not as a broken constraint.
func malformed(err error) error {
	if err == nil {
		return nil
	}
	return metasched.Invalidf("%w", err)
}
