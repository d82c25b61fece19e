package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metasched/metasched/contrib/kubernetes/internal/consolidate"
)

// describe returns a plan as text for people, in the order in which they follow it.
func describe(plan consolidate.Plan, maxMoves int) string {
	var text strings.Builder
	list := func(words string, names []string) {
		if len(names) > 0 {
			fmt.Fprintln(&text, words, strings.Join(names, ", "))
		}
	}

	list("cordon", plan.Cordon)
	moves := 0
	for k, wave := range plan.Waves {
		fmt.Fprintf(&text, "wave %d:\n", k+1)
		for _, m := range wave {
			fmt.Fprintf(&text, "move %s/%s from %s to %s\n", m.Namespace, m.Pod, m.From, m.To)
		}
		moves += len(wave)
	}
	if moves == 0 {
		text.WriteString("found no moves that free a node\n")
	}
	list("this frees", plan.Freed)
	list("this takes into use", plan.TakenIntoUse)
	list("pods that may not move keep", blocked(plan))
	list("there is no place, even now, for", plan.Waiting)
	fmt.Fprintf(&text, "moves: %d of at most %d; price of the nodes in use: %.6g before, %.6g after\n",
		moves, maxMoves, plan.PriceBefore, plan.PriceAfter)
	if plan.OutOfTime {
		text.WriteString("the search ran out of time; a longer -time may free more\n")
	}
	return text.String()
}

// blocked names the first few nodes that a pod keeps in use.
func blocked(plan consolidate.Plan) (names []string) {
	const most = 5
	for k, node := range slices.Sorted(maps.Keys(plan.Blocked)) {
		if k == most {
			return append(names, fmt.Sprintf("and %d more", len(plan.Blocked)-most))
		}
		names = append(names, fmt.Sprintf("%s (%s)", node, plan.Blocked[node]))
	}
	return names
}
