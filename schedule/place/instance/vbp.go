package instance

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

const mostResources, mostItems, mostAmounts = 1000, 1_000_000, 20_000_000

// ReadVectorPacking reads the number of resources, a node's capacities and the number of kinds of item, and then for each kind its
// demands and its count. A # begins a comment. The problem has a task for each item, in the file's order, and as many
// nodes. The resources are named "1", "2" and so on. There may be a million items, and 20 million items times resources.
//
// Tasks of a kind share their Demand, and the nodes their Capacity.
//
// A few published files have demands below 0. Those count as 0, and negative has their sum for each resource that has any. A plan then holds
// for the file too, but its Bound may not.
func ReadVectorPacking(r io.Reader) (p place.Problem, negative map[string]int64, err error) {
	text, err := read(r)
	if err != nil {
		return p, nil, err
	}
	var words []string
	line := 0
	more := func() bool {
		for ; len(words) == 0 && text != ""; line++ {
			var first string
			first, text, _ = strings.Cut(text, "\n")
			first, _, _ = strings.Cut(first, "#")
			words = strings.Fields(first)
		}
		return len(words) > 0
	}
	next := func(what string, least, most int64) (value int64) {
		if err == nil && !more() {
			err = fmt.Errorf("the file ends, want %s", what)
		}
		if err == nil {
			value, err = whole(words[0], what, least, most)
			words = words[1:]
		}
		return value
	}
	resources := next("the number of resources", 1, mostResources)
	amounts := func(what string, least int64) map[string]int64 {
		amounts := map[string]int64{}
		for k := range resources {
			amounts[strconv.FormatInt(k+1, 10)] = next(what, least, mostAmount)
		}
		return amounts
	}
	capacity := amounts("a capacity", 0)
	negative = map[string]int64{}
	for kinds := next("the number of kinds of item", 0, mostItems); kinds > 0 && err == nil; kinds-- {
		task := place.Task{Demand: amounts("a demand", -1e9)}
		count := next("the count of a kind", 0, min(mostItems, mostAmounts/resources)-int64(len(p.Tasks)))
		for resource, amount := range task.Demand {
			if amount < 0 {
				task.Demand[resource], negative[resource] = 0, negative[resource]+count*amount
			}
		}
		if p.Tasks = append(p.Tasks, slices.Repeat([]place.Task{task}, int(count))...); err == nil && len(words) > 0 {
			err = fmt.Errorf("%.40q follows the count of a kind, want the end of the line", words[0])
		}
	}
	if err == nil && more() {
		err = fmt.Errorf("%.40q follows the last kind of item, want the end of the file", words[0])
	}
	if err != nil {
		return place.Problem{}, nil, metasched.Invalidf("instance: line %d: %w", line, err)
	}
	p.Nodes = slices.Repeat([]place.Node{{Capacity: capacity}}, len(p.Tasks))
	return p, negative, nil
}
