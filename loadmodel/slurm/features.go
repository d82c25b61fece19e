package slurm

import (
	"slices"
	"strings"
)

// A featureGroup is a constraint, or a bracketed part of one, as far as it has been read.
type featureGroup struct {
	holds bool
	or    bool // the last operator was |
}

func (g *featureGroup) combine(operand bool) {
	if g.or {
		g.holds = g.holds || operand
	} else {
		g.holds = g.holds && operand
	}
}

// satisfies reports whether a node with the given features may be one of the nodes of a job with
// that --constraint. As in Slurm, & and | are applied from left to right, with no precedence.
//
// What ties a job's nodes to each other is not checked: "[a|b]" is read as "a|b", and a feature
// with a count, "a*2", rules out no node.
func satisfies(features []string, constraint string) bool {
	var enclosing []featureGroup
	current := featureGroup{holds: true}
	rest := constraint
	for rest != "" {
		token := firstToken(rest)
		rest = rest[len(token):]
		var operand bool
		switch {
		case token == "&" || token == "," || token == "|":
			current.or = token == "|"
			continue
		case token == "(" || token == "[":
			enclosing = append(enclosing, current)
			current = featureGroup{holds: true}
			continue
		case (token == ")" || token == "]") && len(enclosing) > 0:
			operand = current.holds
			current = enclosing[len(enclosing)-1]
			enclosing = enclosing[:len(enclosing)-1]
		default:
			operand = slices.Contains(features, token)
		}
		if count, counted := strings.CutPrefix(rest, "*"); counted {
			operand = true
			rest = strings.TrimLeft(count, "0123456789")
		}
		current.combine(operand)
	}
	return current.holds
}

// firstToken returns the operator, bracket or feature with which a constraint starts.
func firstToken(constraint string) string {
	end := strings.IndexAny(constraint, "&,|()[]*")
	if end < 0 {
		return constraint
	}
	return constraint[:max(1, end)]
}
