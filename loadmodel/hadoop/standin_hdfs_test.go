//go:build unix

package hadoop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	deadAfter  = 630 * time.Second // a silent DataNode
	inProgress = "Decommission in progress"
)

type service struct {
	id        string
	nameNodes []*nameNode // the active one first
	uncopied  map[*machine]time.Duration
	safeMode  bool
}

type nameNode struct {
	down    bool
	status  map[*machine]string
	contact map[*machine]time.Duration
}

// addService adds a nameservice. Only the sole one of a cluster may have no id.
func (w *world) addService(id string, nameNodes int) *service {
	s := &service{id: id, uncopied: map[*machine]time.Duration{}}
	for range nameNodes {
		n := &nameNode{status: map[*machine]string{}, contact: map[*machine]time.Duration{}}
		for _, m := range w.machines {
			n.status[m] = "Normal"
			n.contact[m] = w.now
			s.uncopied[m] = w.copyTime
		}
		s.nameNodes = append(s.nameNodes, n)
	}
	w.services = append(w.services, s)
	if id == "" {
		return s
	}
	w.settings["dfs.nameservices"] = strings.TrimPrefix(w.settings["dfs.nameservices"]+", "+id, ", ")
	if nameNodes > 1 {
		w.settings["dfs.ha.namenodes."+id] = "nn1,nn2"
	} else {
		w.settings["dfs.namenode.rpc-address."+id] = id + "-host:8020"
	}
	return s
}

func (s *service) uri() string {
	if len(s.nameNodes) > 1 {
		return "hdfs://" + s.id
	}
	return "hdfs://" + s.id + "-host:8020"
}

func (m *machine) used() int {
	used := m.data
	for _, size := range m.copies {
		used += size
	}
	return used
}

// inService returns the machines that the nameservice puts blocks on.
func (w *world) inService(s *service) []*machine {
	active := s.nameNodes[0]
	return slices.DeleteFunc(slices.Clone(w.machines), func(m *machine) bool {
		return active.status[m] != "Normal" || w.now-active.contact[m] > deadAfter
	})
}

func (w *world) passInHDFS(m *machine, s *service) {
	replication, _ := strconv.Atoi(w.settings["dfs.replication"])
	status := s.nameNodes[0].status[m]
	switch {
	case status == "Normal":
		s.uncopied[m] = w.copyTime
	case status == inProgress && len(w.inService(s)) >= replication:
		s.uncopied[m] = max(0, s.uncopied[m]-period)
	}
	if s == w.services[0] {
		w.moveData(m, status, s.uncopied[m] == 0)
	}
	for _, n := range s.nameNodes {
		n.contact[m] = w.now
		if n.status[m] == inProgress && s.uncopied[m] == 0 {
			n.status[m] = "Decommissioned"
		}
	}
}

// moveData spreads a leaving machine's data evenly as its drain ends, and deletes the copies when it is back.
func (w *world) moveData(m *machine, status string, copied bool) {
	if status == "Normal" {
		for _, other := range w.machines {
			delete(other.copies, m)
		}
	}
	if status != inProgress || !copied {
		return
	}
	targets := w.inService(w.services[0])
	for _, other := range targets {
		hadRoom := other.used() <= other.disk*85/100 // or a real drain, which is gradual, would be recalled in time
		other.copies[m] = m.used() / len(targets)
		if hadRoom && other.used() >= other.disk {
			w.harm("the blocks of " + m.name + " filled the disk of " + other.name)
		}
	}
}

func (w *world) refreshHDFS(s *service) error {
	words, err := hostsInFile(w.hdfsFile)
	if err != nil {
		return err
	}
	for _, n := range s.nameNodes {
		if n.down {
			err = failure("Refresh nodes failed for a NameNode")
			continue
		}
		for _, m := range w.machines {
			listed := slices.ContainsFunc([]string{m.name, m.alias, m.address.String()}, func(name string) bool {
				return words[name] || words[name+":9866"]
			})
			switch {
			case !listed:
				if n.status[m] != "Normal" && !w.up(m) {
					w.harm("nameservice " + s.id + " recommissioned " + m.name + ", which is off")
				}
				n.status[m] = "Normal"
			case n.status[m] == "Normal" && w.now-n.contact[m] > deadAfter:
				n.status[m] = "Decommissioned"
			case n.status[m] == "Normal":
				n.status[m] = inProgress
			}
		}
	}
	return err
}

func (w *world) report(s *service) (string, error) {
	n := s.nameNodes[0]
	if n.down {
		return "", failure("report: Call to the NameNode failed on connection exception")
	}
	sections := map[string][]string{}
	for _, m := range w.machines {
		text := fmt.Sprintf("Name: %v:9866 (%s)\nHostname: %[2]s\nDecommission Status : %s\n"+
			"Configured Capacity: %d (1 B)\nDFS Used: %d (1 B)\nNon DFS Used: 0 (0 B)\nDFS Remaining: %d (1 B)\n"+
			"Last contact: %s\nLast Block Report: Never\n\n\n",
			m.address, m.name, n.status[m], m.disk, m.used(), max(0, m.disk-m.used()),
			epoch.Add(n.contact[m]).Format(time.UnixDate))
		life := "Live"
		if w.now-n.contact[m] > deadAfter {
			life = "Dead"
		}
		sections[life] = append(sections[life], text)
		if n.status[m] == inProgress {
			sections["Decommissioning"] = append(sections["Decommissioning"], text)
		}
	}
	var text strings.Builder
	if s.safeMode {
		text.WriteString("Safe mode is ON\n")
	}
	fmt.Fprintf(&text, "Configured Capacity: 1 (1 B)\nReplicated Blocks:\n\tUnder replicated blocks: %d\n\n%s\n",
		max(0, w.mostReplicas-len(w.inService(s))), strings.Repeat("-", 49))
	for _, title := range []string{"Live", "Dead", "Decommissioning"} {
		if nodes := sections[title]; len(nodes) > 0 {
			fmt.Fprintf(&text, "%s datanodes (%d):\n\n%s", title, len(nodes), strings.Join(nodes, ""))
		}
	}
	return text.String(), nil
}
