package hadoop

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// A phase is how far a node has come. It is written down before the step that it calls for, and every step may be
// repeated, so a crash loses nothing. Files outlive releases: a new meaning takes a new word.
type phase string

const (
	inService phase = ""          // the node has no mark
	stopping  phase = "stopping"  // YARN is to stop the NodeManager
	excluded  phase = "excluded"  // HDFS has yet to be told to decommission the node
	draining  phase = "draining"  // HDFS is copying its blocks
	asleep    phase = "asleep"    // the NodeManager is stopped, and with Power the host is off
	booting   phase = "booting"   // the host stays out of HDFS until HDFS hears from it
	rejoining phase = "rejoining" // the host is on, and the masters have yet to be refreshed
	recalled  phase = "recalled"  // the same, but with no word on whether the host is on
	starting  phase = "starting"  // the daemons are started until the node is back
)

func (p phase) leaving() bool   { return p == stopping || p == excluded || p == draining }
func (p phase) returning() bool { return p == rejoining || p == recalled || p == starting }
func (p phase) waking() bool    { return p == booting || p.returning() }
func (p phase) outOfHDFS() bool { return p == excluded || p == draining || p == asleep || p == booting }

// A mark is one of our lines in an exclude file. Hadoop sees the host only in the first form:
//
//	node7 # metasched: asleep
//	# metasched: node8 booting 5d0c1a37 memory=8192 vcores=8 yarn.io/gpu=2 label=gpu
//
// Earlier releases wrote the phases after booting in a third:
//
//	# node9 # metasched: starting
type mark struct {
	host  string
	phase phase
	// listed selects the form that Hadoop sees.
	listed bool
	// contacts is [hdfsView.contacts] from when a waking host first answered, or "" until it has.
	contacts string
	// profile is kept here because YARN forgets the size of a node that it drains. Earlier releases wrote none.
	profile
}

// in returns the mark in another phase.
func (m mark) in(p phase) mark {
	m.phase = p
	return m
}

func (m mark) String() string {
	words := []string{"# metasched:", m.host, string(m.phase)}
	if m.listed {
		words = []string{m.host, "# metasched:", string(m.phase)}
	}
	if m.contacts != "" {
		words = append(words, m.contacts)
	}
	for _, name := range slices.Sorted(maps.Keys(m.size)) {
		words = append(words, fmt.Sprintf("%s=%d", name, m.size[name]))
	}
	for _, label := range m.labels {
		words = append(words, "label="+label)
	}
	return strings.Join(words, " ")
}

const (
	// namePattern matches the name of a resource or of a label.
	namePattern = `[\w./-]+`
	markTail    = `([a-z]+)(?: ([0-9a-f]{8}(?:,[0-9a-f]{8})*))?((?: ` + namePattern + `=` + namePattern + `)*)$`
)

var markForms = []struct {
	pattern *regexp.Regexp
	listed  bool
	// allows rejects a line that the operator has commented out, or in, and so made their own.
	allows func(phase) bool
}{
	{regexp.MustCompile(`^(\S+) # metasched: ` + markTail), true, func(p phase) bool {
		return p == stopping || p.outOfHDFS()
	}},
	{regexp.MustCompile(`^# metasched: (\S+) ` + markTail), false, func(p phase) bool {
		return p.leaving() || p == asleep || p.waking()
	}},
	{regexp.MustCompile(`^# ?(\S+) # metasched: ` + markTail), false, phase.returning},
}

// parseMark reports false for a line that is not ours.
func parseMark(line string) (mark, bool) {
	line = strings.Join(strings.Fields(line), " ")
	for _, form := range markForms {
		match := form.pattern.FindStringSubmatch(line)
		if match == nil || remote.CheckHost(match[1]) != nil {
			continue
		}
		m := mark{host: match[1], phase: phase(match[2]), listed: form.listed, contacts: match[3]}
		var err error
		m.profile, err = parseProfile(strings.Fields(match[4]))
		contactsFit := m.contacts == "" || m.phase.waking()
		return m, err == nil && contactsFit && form.allows(m.phase)
	}
	return mark{}, false
}

func parseProfile(words []string) (profile, error) {
	var p profile
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		if name == "label" {
			p.labels = append(p.labels, value)
			continue
		}
		amount, err := strconv.ParseUint(value, 10, 63)
		if err != nil {
			return profile{}, err
		}
		p.size = p.size.with(name, int64(amount))
	}
	return p, nil
}
