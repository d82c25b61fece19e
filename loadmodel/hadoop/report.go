package hadoop

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The values of a DataNode's "Decommission Status".
const (
	normal         = "Normal"
	copying        = "Decommission in progress"
	decommissioned = "Decommissioned"
)

// A report is what one nameservice says of itself.
type report struct {
	name     string
	safeMode bool
	// underReplicated counts the blocks, and groups of erasure-coded blocks, that lack replicas.
	underReplicated int64
	hosts           map[string][]dataNode
}

// A dataNode is one entry of a report. Its sizes are in bytes, and cover all nameservices.
type dataNode struct {
	host, address             string
	live                      bool // true for 10.5 minutes after its last contact
	status                    string
	lastContact               string
	capacity, used, remaining int64
}

var reportSection = regexp.MustCompile(`^([A-Za-z ]+) datanodes \((\d+)\):$`)

// parseReport reads the output of "hdfs dfsadmin -report". Each DataNode is listed as Live or as Dead, and the later
// sections only repeat some.
func parseReport(text string) (report, error) {
	r := report{hosts: map[string][]dataNode{}}
	var section string
	var node dataNode
	var announced, listed int
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if match := reportSection.FindStringSubmatch(line); match != nil {
			count, _ := strconv.Atoi(match[2]) // one that overflows matches no list
			section = match[1]
			announced += count
		}
		if strings.HasPrefix(line, "Safe mode is ON") {
			r.safeMode = true
		}
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		firstWord, _, _ := strings.Cut(value, " ")
		number, _ := strconv.ParseInt(firstWord, 10, 64) // 0 where the value is no number
		switch strings.TrimSpace(key) {
		case "Under replicated blocks", "Low redundancy block groups":
			r.underReplicated += number
		case "Name":
			node = dataNode{address: firstWord, live: section == "Live"}
		case "Hostname":
			node.host = value
		case "Decommission Status":
			node.status = value
		case "Configured Capacity":
			node.capacity = number
		case "DFS Used":
			node.used = number
		case "DFS Remaining":
			node.remaining = number
		case "Last contact":
			listed++
			node.lastContact = value
			if section == "Live" || section == "Dead" {
				r.hosts[node.host] = append(r.hosts[node.host], node)
			}
			node = dataNode{}
		}
	}
	switch {
	case section == "":
		return report{}, errors.New("hdfs's report has no list of datanodes")
	case listed != announced:
		return report{}, fmt.Errorf("hdfs's report announces %d datanodes and holds %d", announced, listed)
	}
	return r, nil
}
