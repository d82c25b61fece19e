package hadoop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The states of a NodeManager that matter here.
const (
	running         = "RUNNING"
	decommissioning = "DECOMMISSIONING"
)

// A nodeManager is what YARN says of a host. The zero value is a host that it does not know.
type nodeManager struct {
	state      string
	containers int
	allocated  resources
	profile
}

// nodeManagers is indexed by host. It is nil if YARN has not answered.
type nodeManagers map[string]nodeManager

// rank orders the rows of a host that YARN lists more than once, as it does after a NodeManager has come back on
// another port. It is -1 for a NodeManager that has left, whether as DECOMMISSIONED, LOST, SHUTDOWN or REBOOTED.
func (n nodeManager) rank() int {
	return slices.Index([]string{"NEW", "UNHEALTHY", running, decommissioning}, n.state)
}

func (n nodeManager) registered() bool { return n.rank() >= 0 }

// undrained is true of a NodeManager that is registered, and that YARN is not decommissioning.
func (n nodeManager) undrained() bool { return n.registered() && n.state != decommissioning }

func (n nodeManagers) hosts() []string { return slices.Sorted(maps.Keys(n)) }

func (c *client) listNodeManagers(ctx context.Context) (nodeManagers, error) {
	return c.nodeManagers.get(c.now, nodeListLife, func() (nodeManagers, error) {
		text, err := c.run(ctx, c.config.YARN, "node", "-list", "-all", "-showDetails")
		if err != nil {
			return nil, err
		}
		return parseNodeList(text)
	})
}

var (
	nodeRow        = regexp.MustCompile(`^\s*(\S+):-?\d+\s+([A-Z_]+)\s+\S+\s+(\d{1,9})\s*$`)
	resourceAmount = regexp.MustCompile(`(` + namePattern + `): ?(\d{1,18})`)
	labelName      = regexp.MustCompile(namePattern)
)

// parseNodeList reads the output of "yarn node -list -all -showDetails". A list that is cut short is an error, or
// the missing nodes would seem to have left.
func parseNodeList(text string) (nodeManagers, error) {
	_, table, found := strings.Cut(text, "Total Nodes:")
	count, table, _ := strings.Cut(table, "\n")
	total, err := strconv.Atoi(strings.TrimSpace(count))
	if !found || err != nil {
		return nil, errors.New(`yarn's list of nodes has no "Total Nodes:" line`)
	}
	var hosts []string
	var rows []nodeManager
	for line := range strings.Lines(table) {
		match := nodeRow.FindStringSubmatch(line)
		if match != nil {
			containers, _ := strconv.Atoi(match[3]) // the pattern admits only what fits
			hosts = append(hosts, strings.Trim(match[1], "[]"))
			rows = append(rows, nodeManager{state: match[2], containers: containers})
		} else if len(rows) > 0 {
			rows[len(rows)-1].readDetail(line)
		}
	}
	if len(rows) != total {
		return nil, fmt.Errorf("yarn's list of nodes announces %d and holds %d", total, len(rows))
	}
	nodes := nodeManagers{}
	for i, host := range hosts {
		nodes[host] = mergeRows(nodes[host], rows[i])
	}
	return nodes, nil
}

func (n *nodeManager) readDetail(line string) {
	key, value, _ := strings.Cut(line, ":")
	switch strings.TrimSpace(key) {
	case "Configured Resources":
		n.size = parseResources(value)
	case "Allocated Resources":
		n.allocated = parseResources(value)
	case "Node-Labels":
		n.labels = labelName.FindAllString(value, -1)
	}
}

// parseResources reads text like "<memory:8192, vCores:8, yarn.io/gpu: 2>". It drops units, since YARN gives each
// resource in the same unit everywhere.
func parseResources(text string) resources {
	var r resources
	for _, match := range resourceAmount.FindAllStringSubmatch(text, -1) {
		name := match[1]
		if name == "vCores" {
			name = vcores
		}
		amount, _ := strconv.ParseInt(match[2], 10, 64) // the pattern admits only what fits
		r = r.with(name, amount)
	}
	return r
}

// mergeRows combines two rows of one host. The containers of both count.
func mergeRows(earlier, row nodeManager) nodeManager {
	merged := earlier
	switch {
	case earlier.state == "" || row.rank() > earlier.rank():
		merged = row
	case !earlier.registered() && !strings.Contains(earlier.state, row.state):
		merged.state += " or " + row.state // the list does not say which is the latest
	}
	merged.containers = earlier.containers + row.containers
	return merged
}
