package instance

import (
	"io"
	"slices"
	"strconv"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

const (
	mostResources = 1000
	mostItems     = 1_000_000
	mostAmounts   = 20_000_000 // items times resources
	leastDemand   = -1e9
)

// ReadVectorPacking reads the number of resources, a node's capacities and the number of kinds of item, and then for
// each kind its demands and its count. A # begins a comment. The problem has a task for each item, in the file's order,
// and as many nodes. The resources are named "1", "2" and so on. There may be a million items, and 20 million items
// times resources.
//
// Tasks of a kind share their Demand, and the nodes their Capacity.
//
// A few published files have demands below 0. Those count as 0, and negative has their sum for each resource that has
// any. A plan then holds for the file too, but its Bound may not.
func ReadVectorPacking(r io.Reader) (p place.Problem, negative map[string]int64, err error) {
	text, err := read(r)
	if err != nil {
		return p, nil, err
	}
	words := &wordScanner{text: text}
	resources := words.whole("the number of resources", 1, mostResources)
	capacity := scanAmounts(words, resources, "a capacity", 0)
	p.Tasks, negative = scanItems(words, resources)
	words.expectEndOfFile("the last kind of item")
	if words.err != nil {
		return place.Problem{}, nil, metasched.Invalidf("instance: line %d: %w", words.line, words.err)
	}

	p.Nodes = slices.Repeat([]place.Node{{Capacity: capacity}}, len(p.Tasks))
	return p, negative, nil
}

// scanItems reads the kinds of item. It returns a task for each item, and the sums of the demands below 0.
func scanItems(words *wordScanner, resources int64) (tasks []place.Task, negative map[string]int64) {
	negative = map[string]int64{}
	kinds := words.whole("the number of kinds of item", 0, mostItems)
	for range kinds {
		demand := scanAmounts(words, resources, "a demand", leastDemand)
		itemsLeft := min(mostItems, mostAmounts/resources) - int64(len(tasks))
		count := words.whole("the count of a kind", 0, itemsLeft)
		words.expectEndOfLine("the count of a kind")
		if words.err != nil {
			break
		}

		for resource, amount := range demand {
			if amount < 0 {
				negative[resource] += count * amount
				demand[resource] = 0
			}
		}
		tasks = append(tasks, slices.Repeat([]place.Task{{Demand: demand}}, int(count))...)
	}
	return tasks, negative
}

// scanAmounts reads an amount for each resource.
func scanAmounts(words *wordScanner, resources int64, what string, least int64) map[string]int64 {
	amounts := map[string]int64{}
	for k := range resources {
		amounts[strconv.FormatInt(k+1, 10)] = words.whole(what, least, mostAmount)
	}
	return amounts
}
