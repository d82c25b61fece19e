package lists

import (
	"fmt"
	"strings"

	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/schedule/place"
)

// groupLabel is the label by which a rule finds the replicas of a row, or the rows of a group.
const groupLabel = "group"

// rules returns the rules of the columns "apart" and "spread". keys holds the keys of the nodes' labels.
func (in *input) rules(keys map[string]bool) ([]place.Rule, error) {
	var rules []place.Rule
	named := map[string]bool{}
	for _, t := range in.tasks {
		for _, asked := range []struct {
			kind place.RuleKind
			text string
		}{{place.Apart, t.apart}, {place.Spread, t.spread}} {
			key, wanted, err := domainKey(asked.text, keys)
			if err != nil {
				return nil, in.table.errorf(t.line, "%v is %.60q, %w", asked.kind, asked.text, err)
			}
			if !wanted {
				continue
			}

			name := fmt.Sprintf("%s %v", t.group, asked.kind)
			if key != "" {
				name += " by " + key
			}
			if !named[name] {
				named[name] = true
				rules = append(rules, place.Rule{Name: name, Kind: asked.kind, Tasks: place.Match(groupLabel, t.group), Key: key})
			}
		}
	}

	t := in.table
	if len(rules) > 0 && !t.has(countField) && !t.has(groupField) {
		return nil, t.errorf(t.header.Line,
			"apart and spread are about a row's replicas or its group, so they need a column \"replicas\" or \"group\"")
	}
	return rules, nil
}

// domainKey reads a cell that says yes, no, "node" or the key of a label. The key "" makes each node a domain.
func domainKey(text string, keys map[string]bool) (key string, wanted bool, err error) {
	lower := strings.ToLower(text)
	switch {
	case text == "":
		return "", false, nil
	case keys[text]:
		return text, true, nil
	case keys[lower]:
		return lower, true, nil
	case lower == "node", lower == "host":
		return "", true, nil
	}
	wanted, err = cell.Bool(text)
	if err != nil {
		return "", false, fmt.Errorf("%w, or the key of a label that the nodes have, such as zone", err)
	}
	return "", wanted, nil
}
