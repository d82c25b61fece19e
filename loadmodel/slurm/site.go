package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// A site is what a cluster's operators have ruled about power saving. Slurm applies these rules
// only to the nodes that it suspends by itself, not to an order from scontrol.
type site struct {
	only               []string // Config.Partitions
	excludedNodes      hostlist
	excludedPartitions []string
	excludedStates     []string          // in lower case, perhaps cut short
	neverSuspended     map[string]bool   // the nodes whose own SuspendTime is infinite
	suspendTime        string            // the cluster's
	suspendTimes       map[string]string // each partition's, or ""
	reserved           hostlist
}

func (c *Cluster) site(ctx context.Context) (site, error) {
	var shown [3]string
	for i, what := range []string{"config", "partition", "reservation"} {
		var err error
		if shown[i], err = c.run(ctx, "scontrol", "--all", "--local", "--oneliner", "show", what); err != nil {
			return site{}, err
		}
	}
	config := parseConfig(shown[0])
	s := site{
		only:               c.config.Partitions,
		excludedPartitions: splitOutside(config["SuspendExcParts"]),
		excludedStates:     splitOutside(strings.ToLower(config["SuspendExcStates"])),
		suspendTime:        config["SuspendTime"],
		suspendTimes:       parseSuspendTimes(shown[1]),
	}
	if isAtLeast(config["SLURM_VERSION"], release2605) {
		nodes, err := c.run(ctx, "scontrol", "--all", "--local", "--oneliner", "show", "nodes")
		if err != nil {
			return site{}, err
		}
		s.neverSuspended = parseNeverSuspended(nodes)
	}
	// "n[1-9]:2" has Slurm keep any two of the nine awake. All nine are left to it.
	var excludedErr, reservedErr error
	s.excludedNodes, excludedErr = parseHostlist(keptCount.ReplaceAllString(config["SuspendExcNodes"], ""))
	s.reserved, reservedErr = parseReservations(shown[2], cmp.Or(c.config.ReservationLead, time.Hour))
	return s, cmp.Or(excludedErr, reservedErr, s.check(config))
}

var keptCount = regexp.MustCompile(`:\d+`)

func (s site) check(config map[string]string) error {
	for _, program := range []string{"SuspendProgram", "ResumeProgram"} {
		if config[program] == "" {
			return fmt.Errorf("power saving is not configured: slurm.conf has no %s", program)
		}
	}
	if !finite(s.suspendTime) && !slices.ContainsFunc(slices.Collect(maps.Values(s.suspendTimes)), finite) {
		return errors.New("power saving is not configured: slurm.conf has no finite SuspendTime; a year, 31536000, will do")
	}
	for _, name := range s.only {
		if _, found := s.suspendTimes[name]; !found {
			return invalid.Errorf("Partitions has %q, want one of %q", name, slices.Sorted(maps.Keys(s.suspendTimes)))
		}
	}
	return nil
}

// checkExcluded makes sure that SuspendExcNodes names only nodes. It may also name a NodeSet,
// whose members no command shows, and which would then be put to sleep.
func (c *Cluster) checkExcluded(ctx context.Context, s site, inv inventory) error {
	// sinfo leaves out the nodes that are in no partition.
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(s.excludedNodes.plain)), func(name string) bool {
		return inv.byName[name] != nil
	})
	for _, names := range joinInBatches(unknown) {
		if _, err := c.run(ctx, "scontrol", "--all", "--local", "--future", "show", "node="+names); err != nil {
			return fmt.Errorf("SuspendExcNodes has %.80q, want names of nodes, not of node sets: %w", names, err)
		}
	}
	return nil
}

// objection says why the node is to be left alone whatever its state, or is "".
func (s site) objection(n *node) string {
	inAny := func(partitions []string) bool {
		return slices.ContainsFunc(n.partitions, func(p string) bool { return slices.Contains(partitions, p) })
	}
	switch {
	case len(s.only) > 0 && !inAny(s.only):
		return "it is in none of the chosen partitions"
	case len(n.open) == 0:
		return "its partitions are down"
	case s.excludedNodes.contains(n.name):
		return "it is in SuspendExcNodes"
	case inAny(s.excludedPartitions):
		return "it is in SuspendExcParts"
	case slices.ContainsFunc(n.state, s.excludesState):
		return "its state is in SuspendExcStates"
	case !s.suspends(n) || s.neverSuspended[n.name]:
		return "its SuspendTime is infinite"
	case s.reserved.contains(n.name):
		return "it is in a reservation"
	case n.name == "ALL" || !plainName.MatchString(n.name):
		return "scontrol would not read its name as one node's"
	}
	return ""
}

// excludesState allows for the abbreviations that Slurm accepts.
func (s site) excludesState(word string) bool {
	return slices.ContainsFunc(s.excludedStates, func(excluded string) bool { return strings.HasPrefix(word, excluded) })
}

var plainName = regexp.MustCompile(`^[^\s\[\]{},="']+$`)

// suspends follows Slurm: the longest SuspendTime of the node's partitions counts, or the
// cluster's if none of them has one.
func (s site) suspends(n *node) bool {
	suspends := finite(s.suspendTime)
	for _, partition := range n.partitions {
		if t := s.suspendTimes[partition]; t != "" {
			if suspends = finite(t); !suspends {
				break
			}
		}
	}
	return suspends
}

// finite is false of INFINITE, NONE and -1.
func finite(seconds string) bool { return seconds != "" && seconds[0] >= '0' && seconds[0] <= '9' }

func parseConfig(text string) map[string]string {
	config := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		config[strings.TrimSpace(key)] = orNothing(strings.TrimSpace(value))
	}
	return config
}

func parseSuspendTimes(text string) map[string]string {
	times := map[string]string{}
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, "PartitionName="); found {
			name, rest, _ := strings.Cut(rest, " AllowGroups=")
			_, rest, _ = strings.Cut(rest, " SuspendTime=")
			seconds, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			times[name] = strings.TrimPrefix(seconds, "GLOBAL")
		}
	}
	return times
}

var nodeSuspendTime = regexp.MustCompile(`\sSuspendTime=(\S*)`)

// parseNeverSuspended returns the nodes for which "scontrol show nodes" has a SuspendTime that is not known to be
// finite. A reason or a comment may hold line ends and such words too, so any one counts.
func parseNeverSuspended(text string) map[string]bool {
	never, name := map[string]bool{}, ""
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, "NodeName="); found {
			name, _, _ = strings.Cut(rest, " ")
		}
		for _, match := range nodeSuspendTime.FindAllStringSubmatch(line, -1) {
			if seconds := match[1]; !finite(seconds) && seconds != "GLOBAL" {
				never[name] = true
			}
		}
	}
	return never
}

// reservation matches a run of fields, since a reservation's name and comment may hold any text.
var reservation = regexp.MustCompile(` StartTime=(\d+) EndTime=\S+ Duration=\S+\s+Nodes=(\S*) NodeCnt=`)

// parseReservations returns the nodes of the reservations that start within lead.
func parseReservations(text string, lead time.Duration) (hostlist, error) {
	matches := reservation.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 && !strings.HasPrefix(text, "No reservations") {
		return hostlist{}, fmt.Errorf("scontrol printed %.80q, want reservations", text)
	}
	var lists []string
	for _, match := range matches {
		start, _ := strconv.ParseInt(match[1], 10, 64) // digits
		if start <= time.Now().Add(lead).Unix() {
			lists = append(lists, orNothing(match[2]))
		}
	}
	return parseHostlist(strings.Join(lists, ","))
}
