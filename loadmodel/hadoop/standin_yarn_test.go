//go:build unix

package hadoop

import (
	"fmt"
	"strings"
	"time"
)

const lostAfter = 600 * time.Second // a silent NodeManager

// row is a registration of a NodeManager. Each has a port of its own.
type row struct {
	state               string
	heard, since, limit time.Duration
}

func (w *world) busy(m *machine) bool { return m.nodeManager != nil && w.now < m.busyUntil }

func (w *world) working(m *machine) bool {
	return m.nodeManager != nil && m.nodeManager.state == "RUNNING"
}

func (w *world) excludedFromYARN(m *machine) bool {
	return w.yarnExcluded[m.name] || w.yarnExcluded[m.address.String()]
}

func (w *world) passInYARN(m *machine, r *row) {
	current := r == m.nodeManager
	if current {
		r.heard = w.now
	}
	finished := current && w.now >= max(m.busyUntil, m.servingUntil)
	switch {
	case r.state == "DECOMMISSIONING" && (finished || w.now-r.since >= r.limit):
		r.state = "DECOMMISSIONED"
		if current {
			m.nodeManager = nil
		}
	case (r.state == "RUNNING" || r.state == "DECOMMISSIONING") && w.now-r.heard > lostAfter:
		r.state = "LOST"
	}
}

func (w *world) startNodeManager(m *machine) {
	if !w.excludedFromYARN(m) { // or it is shut down again
		m.nodeManager = &row{state: "RUNNING", heard: w.now}
		m.rows = append(m.rows, m.nodeManager)
	}
}

func (w *world) refreshYARN(limit time.Duration) error {
	var err error
	w.yarnExcluded, err = hostsInFile(w.yarnFile)
	if err != nil {
		return err
	}
	for _, m := range w.machines {
		for _, r := range m.rows {
			switch {
			case w.excludedFromYARN(m) && r.state == "RUNNING":
				*r = row{state: "DECOMMISSIONING", heard: r.heard, since: w.now, limit: limit}
			case w.excludedFromYARN(m) && r.state == "DECOMMISSIONING":
				r.limit = limit
			case r.state == "DECOMMISSIONING":
				r.state = "RUNNING"
			}
		}
	}
	return nil
}

// restartResourceManager forgets every drain, and stops each listed NodeManager at once. It returns the machines
// that so lost containers or map output.
func (w *world) restartResourceManager() (killed, mapOutputLost []*machine) {
	w.yarnExcluded, _ = hostsInFile(w.yarnFile)
	for _, m := range w.machines {
		m.rows = nil
		switch {
		case w.excludedFromYARN(m):
			if w.busy(m) {
				killed = append(killed, m)
			} else if m.nodeManager != nil && w.now < m.servingUntil {
				mapOutputLost = append(mapOutputLost, m)
			}
			m.nodeManager = nil
			m.rows = []*row{{state: "DECOMMISSIONED"}}
		case m.nodeManager != nil:
			m.nodeManager.state = "RUNNING"
			m.rows = []*row{m.nodeManager}
		}
	}
	return killed, mapOutputLost
}

func (w *world) nodeList() string {
	const layout = "%16s\t%15s\t%17s\t%28s\n"
	var rows []string
	for _, m := range w.machines {
		for i, r := range m.rows {
			containers, allocated := "0", "<memory:0, vCores:0>"
			if r == m.nodeManager && w.busy(m) {
				containers, allocated = "1", fmt.Sprintf("<memory:%d, vCores:%d>", m.allocated, m.allocated/1024)
			}
			size := fmt.Sprintf("<memory:%d, vCores:8>", m.memory)
			if m.gpus > 0 {
				size = fmt.Sprintf("<memory:%d, vCores:8, yarn.io/gpu: %d>", m.memory, m.gpus)
			}
			if strings.HasPrefix(r.state, "DECOMMISSION") {
				size = allocated
			}
			id := fmt.Sprint(m.name, ":", 40000+i)
			rows = append(rows, fmt.Sprintf(layout, id, r.state, m.name+":8042", containers)+
				"Detailed Node Information :\n\tConfigured Resources : "+size+"\n\tAllocated Resources : "+allocated+
				"\n\tNode-Labels : "+m.label+"\n")
		}
	}
	header := fmt.Sprintf(layout, "Node-Id", "Node-State", "Node-Http-Address", "Number-of-Running-Containers")
	return fmt.Sprintf("Total Nodes:%d\n%s%s", len(rows), header, strings.Join(rows, ""))
}

func (w *world) printSettings() string {
	var text strings.Builder
	for key, value := range w.yarnSettings {
		fmt.Fprintf(&text, "<property><name>%s</name><value>%s</value></property>\n", key, value)
	}
	return "<configuration>\n" + text.String() + "</configuration>"
}
