package instance

import (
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

const (
	mostNodeCards = 64
	mostPodCards  = 1000
	wholeCard     = 1000 // in the units of gpu_milli
)

// ReadOpenbNodes reads a table with the columns sn, cpu_milli, memory_mib, gpu and model. The resources are named
// "cpu_milli" and "memory_mib". Columns may be split by commas, semicolons or tabs, and others are ignored.
func ReadOpenbNodes(r io.Reader) (nodes []place.Node, err error) {
	columns := []string{"sn", cpuColumn, memoryColumn, "gpu", "model"}
	err = readTable(r, columns, func(row *row) { nodes = append(nodes, parseNode(row)) })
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
	for model := range strings.FieldsFuncSeq(r.text("gpu_spec"), func(c rune) bool { return c == '|' }) {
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
