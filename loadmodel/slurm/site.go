package slurm

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// siteMaxAge is how long a site serves for anything but a sleep.
const siteMaxAge = 5 * time.Minute

// A site is what a cluster's operators have configured: power saving, its exemptions, and reservations.
type site struct {
	readAt time.Time
	config map[string]string

	// since2605 is true from Slurm 26.05 on, which gave nodes a SuspendTime of their own, and squeue the
	// column Exclusive.
	since2605 bool

	partitionSuspendTimes map[string]string // "" for a partition that has none of its own
	nodeSuspendTimes      map[string]string // the times in force; nil before Slurm 26.05

	exemptItems      []string // SuspendExcNodes, split at its commas
	exemptNodes      hostlist
	exemptPartitions []string
	exemptStates     []string // in lower case, and perhaps abbreviated

	reservations []reservation

	checked bool // Cluster.checkSite has passed it
}

type reservation struct {
	start time.Time
	nodes hostlist
}

// recentSite reads the site unless the last one still serves.
func (c *Cluster) recentSite(ctx context.Context) (*site, error) {
	if c.site != nil && time.Since(c.site.readAt) < siteMaxAge {
		return c.site, nil
	}
	s, err := readSite(ctx, c.run)
	c.site = s
	return s, err
}

var (
	releaseNumber = regexp.MustCompile(`^\d\d\.\d\d\b`)
	keptCount     = regexp.MustCompile(`:\d+`)
)

func readSite(ctx context.Context, run runner) (*site, error) {
	s := &site{readAt: time.Now()}
	text, err := run.show(ctx, "config")
	if err != nil {
		return nil, err
	}
	if err := s.parseConfig(text); err != nil {
		return nil, err
	}

	text, err = run.show(ctx, "partition")
	if err != nil {
		return nil, err
	}
	s.partitionSuspendTimes = parsePartitionSuspendTimes(text)

	if s.since2605 {
		text, err = run.show(ctx, "nodes")
		if err != nil {
			return nil, err
		}
		s.nodeSuspendTimes = parseNodeSuspendTimes(text)
	}

	text, err = run.show(ctx, "reservation")
	if err != nil {
		return nil, err
	}
	s.reservations, err = parseReservations(text)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *site) parseConfig(text string) error {
	s.config = map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		s.config[strings.TrimSpace(key)] = emptyIfUnset(strings.TrimSpace(value))
	}
	version := s.config["SLURM_VERSION"]
	release := releaseNumber.FindString(version)
	if release == "" {
		return fmt.Errorf("scontrol printed a SLURM_VERSION of %.80q, want one such as 22.05.8", version)
	}
	s.since2605 = release >= "26.05"
	s.exemptPartitions = splitList(s.config["SuspendExcParts"])
	s.exemptStates = splitList(strings.ToLower(s.config["SuspendExcStates"]))

	// "n[1-9]:2" has Slurm keep any two of the nine awake. All nine are left to it.
	nodes := keptCount.ReplaceAllString(s.config["SuspendExcNodes"], "")
	s.exemptItems = splitList(nodes)
	var err error
	s.exemptNodes, err = parseHostlist(nodes)
	return err
}

func parsePartitionSuspendTimes(text string) map[string]string {
	times := map[string]string{}
	for line := range strings.Lines(text) {
		rest, found := strings.CutPrefix(line, "PartitionName=")
		if !found {
			continue
		}
		name, rest, _ := strings.Cut(rest, " AllowGroups=")
		_, rest, _ = strings.Cut(rest, " SuspendTime=")
		seconds, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		times[name] = strings.TrimPrefix(seconds, "GLOBAL")
	}
	return times
}

var suspendTimeField = regexp.MustCompile(`\sSuspendTime=(\S+)`)

// parseNodeSuspendTimes reads "scontrol show nodes". A reason or a comment may hold line ends and look like
// a field. So if a node seems to have several times, one that is not finite wins.
func parseNodeSuspendTimes(text string) map[string]string {
	times := map[string]string{}
	name := ""
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, "NodeName="); found {
			name, _, _ = strings.Cut(rest, " ")
		}
		for _, match := range suspendTimeField.FindAllStringSubmatch(line, -1) {
			if times[name] == "" || !finite(match[1]) {
				times[name] = match[1]
			}
		}
	}
	return times
}

// finite is false of INFINITE, NONE, -1 and "".
func finite(seconds string) bool { return seconds != "" && isDigit(seconds[0]) }

// reservationFields matches a run of fields, since a reservation's name and comment may hold any text.
var reservationFields = regexp.MustCompile(` StartTime=(\d+) EndTime=\S+ Duration=\S+\s+Nodes=(\S*) NodeCnt=`)

func parseReservations(text string) ([]reservation, error) {
	matches := reservationFields.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 && !strings.HasPrefix(text, "No reservations") {
		return nil, fmt.Errorf("scontrol printed %.80q, want reservations", text)
	}
	var reservations []reservation
	for _, match := range matches {
		start, _ := strconv.ParseInt(match[1], 10, 64) // it is all digits
		nodes, err := parseHostlist(emptyIfUnset(match[2]))
		if err != nil {
			return nil, err
		}
		reservations = append(reservations, reservation{time.Unix(start, 0), nodes})
	}
	return reservations, nil
}
