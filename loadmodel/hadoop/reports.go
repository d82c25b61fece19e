package hadoop

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The states of a NodeManager that matter here.
const (
	running        = "RUNNING"
	decommissioned = "DECOMMISSIONED"
)

// liveliness ranks the rows of a host that YARN lists more than once, as it
// does after a NodeManager has come back on another port.
func liveliness(state string) int {
	return slices.Index([]string{decommissioned, "NEW", "UNHEALTHY", "DECOMMISSIONING", running}, state)
}

var nodeRow = regexp.MustCompile(`^\s*(\S+):-?\d+\s+([A-Z_]+)\s+\S`)

// parseNodeList returns each host's state from "yarn node -list -all". A list
// that is cut short is an error, or the missing nodes would seem to have left.
func parseNodeList(text string) (map[string]string, error) {
	_, table, found := strings.Cut(text, "Total Nodes:")
	count, table, _ := strings.Cut(table, "\n")
	total, err := strconv.Atoi(strings.TrimSpace(count))
	if !found || err != nil {
		return nil, errors.New(`yarn's list of nodes has no "Total Nodes:" line`)
	}
	states := map[string]string{}
	rows := 0
	for line := range strings.Lines(table) {
		match := nodeRow.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		rows++
		host, state := strings.Trim(match[1], "[]"), match[2]
		if old, seen := states[host]; !seen || liveliness(state) > liveliness(old) {
			states[host] = state
		}
	}
	if rows != total {
		return nil, fmt.Errorf("yarn's list of nodes announces %d and holds %d", total, rows)
	}
	return states, nil
}

var reportSection = regexp.MustCompile(`^(.+) datanodes \(\d+\):$`)

// parseReport returns, from "hdfs dfsadmin -report", the hosts that are safe to
// switch off: every DataNode of theirs is live and decommissioned. HDFS calls a
// dead DataNode decommissioned without having copied its blocks.
func parseReport(text string) (map[string]bool, error) {
	var section, host string
	listed, safe := map[string]int{}, map[string]int{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if match := reportSection.FindStringSubmatch(line); match != nil {
			section, host = match[1], ""
			continue
		}
		key, value, _ := strings.Cut(line, ":")
		switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); key {
		case "Name":
			host = ""
		case "Hostname":
			host = value
			listed[host]++
		case "Decommission Status":
			if section == "Live" && value == "Decommissioned" {
				safe[host]++
			}
			host = ""
		}
	}
	if section == "" {
		return nil, errors.New("hdfs's report has no list of datanodes")
	}
	released := map[string]bool{}
	for host, count := range listed {
		if host != "" && safe[host] == count {
			released[host] = true
		}
	}
	return released, nil
}
