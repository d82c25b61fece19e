package place

import (
	"fmt"
	"strings"
)

// Unplaced is a task that is left out, and why.
type Unplaced struct {
	_ [0]func()

	Task int

	// Causes counts the nodes by the first obstacle that each puts in the task's way, with the plan's other tasks in
	// place. The most common comes first. Tasks with the same causes may share the slice.
	Causes []Cause

	// Fits counts the nodes that have no obstacle. In a plan from [Solve], the task is then in a gang, and no room was
	// found for the whole of it. Rules names the task's hard rules.
	Fits  int
	Rules []string

	// Interrupted is true if the context ended before the nodes were looked at for this task. It then has no reason.
	Interrupted bool `json:",omitzero"`
}

// A Cause is one obstacle, and the number of nodes that have it.
type Cause struct {
	_ [0]func()

	Obstacle Obstacle

	// Name is the name of the resource or the rule, or the words of [Problem.Refusal].
	Name string

	Nodes int
}

// An Obstacle is a way in which a node refuses a task. Later releases may add more.
type Obstacle int

// The obstacles, in the order in which they are looked for.
const (
	PinnedElsewhere Obstacle = iota + 1
	NodeClosed               // or to be drained
	FailsSelector
	Refused // by Problem.Refusal
	LacksResource
	LacksDevices
	OutsideRule // the node is in no domain of a rule that needs one, or is not among the nodes of an OnNodes
	BreaksRule
)

// noObstacle is the Obstacle of the zero Cause.
const noObstacle Obstacle = 0

var obstacleWords = [...]string{
	PinnedElsewhere: "are not its pin",
	NodeClosed:      "are closed",
	FailsSelector:   "fail the selector",
	Refused:         "refuse it",
	LacksResource:   "lack",
	LacksDevices:    "lack devices",
	OutsideRule:     "are outside",
	BreaksRule:      "break",
}

// String returns the obstacle in words that complete "3 nodes …".
func (o Obstacle) String() string {
	if o < PinnedElsewhere || o > BreaksRule {
		return fmt.Sprintf("Obstacle(%d)", int(o))
	}
	return obstacleWords[o]
}

// words completes "3 nodes …".
func (c Cause) words() string {
	switch c.Obstacle {
	case Refused:
		return c.Name
	case LacksResource, OutsideRule, BreaksRule:
		return fmt.Sprint(c.Obstacle, " ", c.Name)
	default:
		return c.Obstacle.String()
	}
}

// String reads like "0 of 40 nodes fit: 31 lack memory, 9 fail the selector".
func (u Unplaced) String() string {
	if u.Interrupted {
		return "the call was interrupted"
	}

	nodes := u.Fits
	var parts []string
	for _, c := range u.Causes {
		nodes += c.Nodes
		parts = append(parts, fmt.Sprint(c.Nodes, " ", c.words()))
	}

	text := fmt.Sprintf("%d of %d nodes fit", u.Fits, nodes)
	if u.Fits > 0 && len(u.Rules) > 0 {
		text += ", but no room was found for all the tasks of " + strings.Join(u.Rules, " and ")
	}
	if len(parts) > 0 {
		text += ": " + strings.Join(parts, ", ")
	}
	return text
}
