package instance

import (
	"fmt"
	"io"
	"slices"
	"strconv"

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
// times resources. A demand above the capacity is an error.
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
	kinds, items := scanKinds(words, capacity)
	words.expectEndOfFile("the last kind of item")
	if words.err != nil {
		return p, nil, errorAt(max(words.line, 1), words.err)
	}

	names := make([]string, resources)
	for r := range names {
		names[r] = strconv.Itoa(r + 1)
	}
	negative = zeroNegatives(kinds, names)
	p.Tasks = slices.Grow(p.Tasks, int(items))
	for _, k := range kinds {
		task := place.Task{Demand: byName(k.demand, names)}
		for range k.count {
			p.Tasks = append(p.Tasks, task)
		}
	}
	p.Nodes = slices.Repeat([]place.Node{{Capacity: byName(capacity, names)}}, len(p.Tasks))
	return p, negative, nil
}

// A kind stands for equal items. It is far smaller than their tasks, which are made only once the whole file is read.
type kind struct {
	demand []int64
	count  int64
}

// scanKinds reads the kinds of item, and returns them with the number of all items.
func scanKinds(words *wordScanner, capacity []int64) (kinds []kind, items int64) {
	resources := int64(len(capacity))
	limit := min(mostItems, mostAmounts/max(resources, 1)) // there are none after an error
	claimed := words.whole("the number of kinds of item", 0, limit)
	for range claimed {
		demand := scanAmounts(words, resources, "a demand", leastDemand)
		count := words.whole("the count of a kind", 0, limit)
		words.expectEndOfLine("the count of a kind")
		items += count
		if items > limit {
			words.fail(fmt.Errorf("there are over %d items, want at most that with %d resources", limit, resources))
		}
		if count > 0 {
			words.fail(checkFit(demand, capacity))
		}
		if words.err != nil {
			break
		}
		kinds = append(kinds, kind{demand: demand, count: count})
	}
	return kinds, items
}

// checkFit fails for an item that no node could take.
func checkFit(demand, capacity []int64) error {
	for r, amount := range demand {
		if amount > capacity[r] {
			return fmt.Errorf("the demand for resource %d is %d, want at most its capacity, %d", r+1, amount, capacity[r])
		}
	}
	return nil
}

// scanAmounts reads an amount for each resource.
func scanAmounts(words *wordScanner, resources int64, what string, least int64) []int64 {
	amounts := make([]int64, resources)
	for r := range amounts {
		amounts[r] = words.whole(what, least, mostAmount)
	}
	return amounts
}

// zeroNegatives raises the demands below 0 to 0, and returns their sums by resource.
func zeroNegatives(kinds []kind, names []string) map[string]int64 {
	sums := map[string]int64{}
	for _, k := range kinds {
		for r, amount := range k.demand {
			if amount < 0 {
				sums[names[r]] += k.count * amount
				k.demand[r] = 0
			}
		}
	}
	return sums
}

func byName(amounts []int64, names []string) map[string]int64 {
	named := make(map[string]int64, len(names))
	for r, name := range names {
		named[name] = amounts[r]
	}
	return named
}
