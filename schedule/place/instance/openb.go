package instance

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/metasched/metasched/schedule/place"
)

// The columns of the two resources, which keep these names.
const (
	cpuColumn    = "cpu_milli"
	memoryColumn = "memory_mib"
)

// modelsColumn is one that a list of pods may lack.
const modelsColumn = "gpu_spec"

const (
	mostCards     = 10_000_000 // of all nodes
	mostNodeCards = 64
	mostPodCards  = 1000
	wholeCard     = 1000 // in the units of gpu_milli
)

// ReadOpenbNodes reads a table with the columns sn, cpu_milli, memory_mib, gpu and model. The resources are named
// "cpu_milli" and "memory_mib". Columns may be in any order and letter case, split by commas, semicolons, tabs or bars,
// and others are ignored. There may be a million rows, and 10 million cards.
//
// Titles above the header and empty rows are passed over. So are totals: rows with a name such as "Total" or "Sum", or
// with none, that have the sums of other rows. Such a row with other amounts is an error, as is a number such as
// 32.000, which may have thousands or decimals.
func ReadOpenbNodes(r io.Reader) (nodes []place.Node, err error) {
	columns := []string{"sn", cpuColumn, memoryColumn, "gpu", "model"}
	cards := 0
	err = readTable(r, columns, func(row *row) {
		node := parseNode(row)
		nodes = append(nodes, node)
		cards += len(node.Devices)
		if cards > mostCards {
			row.fail(fmt.Errorf("the nodes have over %d cards, want at most that", mostCards))
		}
	})
	if err != nil {
		return nil, err
	}
	return nodes, nil
}

func parseNode(r *row) place.Node {
	count := int(r.whole("gpu", 0, mostNodeCards))
	cards := slices.Repeat([]place.Device{{Model: r.text("model")}}, count)
	return place.Node{Name: r.text("sn"), Capacity: parseResources(r), Devices: cards}
}

// ReadOpenbPods reads such a table with the columns name, cpu_milli, memory_mib, num_gpu, gpu_milli and perhaps
// gpu_spec. The aim is the most GPU placed, so a task's Value is its thousandths of a card, and one without any has the
// Priority -1.
func ReadOpenbPods(r io.Reader) (tasks []place.Task, err error) {
	columns := []string{"name", cpuColumn, memoryColumn, "num_gpu", "gpu_milli"}
	err = readTable(r, columns, func(row *row) { tasks = append(tasks, parsePod(row)) })
	if err != nil {
		return nil, err
	}
	return tasks, nil
}

func parsePod(r *row) place.Task {
	t := place.Task{Name: r.text("name"), Demand: parseResources(r)}
	count := int(r.whole("num_gpu", 0, mostPodCards))
	if count == 0 {
		t.Priority = -1
		return t
	}

	t.Devices = place.DeviceDemand{Count: count, Share: int(r.whole("gpu_milli", 1, wholeCard))}
	t.Value = float64(count * t.Devices.Share)
	for model := range strings.FieldsFuncSeq(r.text(modelsColumn), func(c rune) bool { return c == '|' }) {
		t.Devices.Models = append(t.Devices.Models, strings.TrimSpace(model))
	}
	return t
}

func parseResources(r *row) map[string]int64 {
	return map[string]int64{
		cpuColumn:    r.whole(cpuColumn, 0, mostAmount),
		memoryColumn: r.whole(memoryColumn, 0, mostAmount),
	}
}
