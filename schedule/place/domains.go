package place

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// findPartitions returns each rule's domains. Rules with the same domains share a partition. A rule that selects no
// task, or whose kind has no domains, gets nil.
func findPartitions(p *Problem, members [][]member) []*model.Partition {
	type key struct {
		label, nodes string
		kind         RuleKind // 0 for Apart and AtMost, which make the same domains
	}
	known := map[key]*model.Partition{}
	partitions := make([]*model.Partition, len(p.Rules))
	for k := range p.Rules {
		r := &p.Rules[k]
		if !r.Kind.hasDomains() || len(members[k]) == 0 {
			continue
		}
		id := key{label: r.Key, nodes: r.Nodes.key()}
		if !r.Kind.limitsSharing() {
			id.kind = r.Kind
		}
		if known[id] == nil {
			known[id] = r.partition(p.Nodes)
		}
		partitions[k] = known[id]
	}
	return partitions
}

// partition numbers a rule's domains in the order of their first nodes.
func (r *Rule) partition(nodes []Node) *model.Partition {
	var domains [][]int // the nodes of each
	numbers := map[string]int{}
	for j := range nodes {
		name, inDomain := r.domainName(&nodes[j], j)
		if !inDomain {
			continue
		}
		if _, known := numbers[name]; !known {
			numbers[name] = len(domains)
			domains = append(domains, nil)
		}
		domains[numbers[name]] = append(domains[numbers[name]], j)
	}

	part := &model.Partition{DomainOf: slices.Repeat([]int32{model.None}, len(nodes))}
	remains := func(j int) bool { return !nodes[j].Drain }
	for _, domain := range domains {
		number := int32(model.Ignored)
		if r.Kind != Spread || slices.ContainsFunc(domain, remains) {
			number = int32(len(part.Nodes))
			part.Nodes = append(part.Nodes, domain)
		}
		for _, j := range domain {
			part.DomainOf[j] = number
		}
	}
	return part
}

// domainName names the domain of node n, whose index is j, and reports whether the node is in one. The nodes of a rule
// of the kind OnNodes are all one domain.
func (r *Rule) domainName(n *Node, j int) (string, bool) {
	switch {
	case !r.Nodes.Matches(n.Labels):
		return "", false
	case r.Kind == OnNodes:
		return "", true
	case r.Key == "":
		return fmt.Sprint(j), true
	default:
		name, labelled := n.Labels[r.Key]
		return name, labelled || r.Kind.limitsSharing()
	}
}
