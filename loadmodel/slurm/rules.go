package slurm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// checkSite fails if power saving is off, or if the site's rules cannot be followed.
func (c *Cluster) checkSite(ctx context.Context, s *site, inv *inventory) error {
	for _, program := range []string{"SuspendProgram", "ResumeProgram"} {
		if s.config[program] == "" {
			return fmt.Errorf("power saving is not configured: slurm.conf has no %s", program)
		}
	}
	times := []string{s.config["SuspendTime"]}
	times = slices.AppendSeq(times, maps.Values(s.partitionSuspendTimes))
	times = slices.AppendSeq(times, maps.Values(s.nodeSuspendTimes))
	if !slices.ContainsFunc(times, finite) {
		return errors.New("power saving is not configured: slurm.conf has no finite SuspendTime; 3600 will do")
	}
	partitions := slices.Sorted(maps.Keys(s.partitionSuspendTimes))
	for _, name := range c.config.Partitions {
		if !slices.Contains(partitions, name) {
			return invalid.Errorf("Partitions has %q, want one of %q", name, partitions)
		}
	}

	// SuspendExcNodes may name a NodeSet, whose members no command shows. What sinfo does not list is
	// such a set, or a node that is in no partition.
	unlisted := slices.DeleteFunc(slices.Clone(s.exemptItems), inv.listsOneOf)
	for _, names := range joinInBatches(unlisted) {
		if _, err := c.run(ctx, "scontrol", "--all", "--local", "--future", "show", "node="+names); err != nil {
			return fmt.Errorf("SuspendExcNodes has %.80q, want names of nodes, not of node sets: %w", names, err)
		}
	}
	return nil
}

var plainName = regexp.MustCompile(`^[^\s\[\]{},="']+$`)

// outOfScope says why a node is neither counted nor given orders, whatever its state. It may be "".
func (s *site) outOfScope(n *node, config Config) string {
	switch {
	case len(config.controlled(n.partitions)) == 0:
		return "it is in none of the chosen partitions"
	case len(config.controlled(n.openPartitions)) == 0:
		return "its partitions are down"
	case s.reserves(n, time.Now().Add(config.ReservationLead)):
		return "it is in a reservation"
	case strings.EqualFold(n.name, "ALL") || !plainName.MatchString(n.name):
		return "scontrol would not read its name as one node's"
	}
	return ""
}

func (s *site) reserves(n *node, by time.Time) bool {
	return slices.ContainsFunc(s.reservations, func(r reservation) bool {
		return !r.start.After(by) && r.nodes.contains(n.name)
	})
}

// exemption says why a node is exempt from power saving. It may be "". Slurm applies its exemptions
// only to the nodes that it suspends by itself, and not to an order from scontrol.
func (s *site) exemption(n *node) string {
	suspendTime := s.suspendTime(n)
	switch {
	case s.exemptNodes.contains(n.name):
		return "it is in SuspendExcNodes"
	case overlap(n.partitions, s.exemptPartitions):
		return "it is in SuspendExcParts"
	case slices.ContainsFunc(n.state, s.exemptsState):
		return "its state is in SuspendExcStates"
	case suspendTime == "":
		return "scontrol does not show its SuspendTime"
	case !finite(suspendTime):
		return "its SuspendTime is infinite"
	}
	return ""
}

// exemptsState allows for the abbreviations that Slurm accepts.
func (s *site) exemptsState(word string) bool {
	return slices.ContainsFunc(s.exemptStates, func(exempt string) bool { return strings.HasPrefix(word, exempt) })
}

// suspendTime returns a time that is finite if the node's is. Before Slurm 26.05, a node has the longest
// time of its partitions, or the cluster's if none of them has one.
func (s *site) suspendTime(n *node) string {
	if s.since2605 {
		return s.nodeSuspendTimes[n.name]
	}
	seconds := s.config["SuspendTime"]
	for _, partition := range n.partitions {
		own := s.partitionSuspendTimes[partition]
		if own == "" {
			continue
		}
		if !finite(own) {
			return own
		}
		seconds = own
	}
	return seconds
}
