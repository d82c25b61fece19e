package hadoop

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// phase is how far a node has come. It is written down before the step that it
// calls for, and every step may be repeated, so a crash loses nothing.
type phase string

const (
	excluded  phase = "excluded" // the masters have yet to be refreshed
	draining  phase = "draining" // waiting for them to let the node go
	asleep    phase = "asleep"
	booting   phase = "booting"   // kept excluded until HDFS hears from the host
	rejoining phase = "rejoining" // the host is on, and the masters have yet to be refreshed
	recalled  phase = "recalled"  // the same, but with no word on whether the host is on
	starting  phase = "starting"  // starting the daemons until the node is back
	back      phase = ""          // no longer written down
)

func (p phase) leaving() bool  { return p == excluded || p == draining }
func (p phase) waking() bool   { return p == booting || p == rejoining || p == recalled || p == starting }
func (p phase) excludes() bool { return p.leaving() || p == asleep || p == booting }

// entry is one of our lines in an exclude file. Hadoop sees only the first host:
//
//	node7 # metasched: asleep
//	# node8 # metasched: starting 5d0c1a37
//
// Files outlive releases, so a phase's word keeps its meaning: a new meaning takes a new word.
type entry struct {
	host  string
	phase phase
	// contacts is [hdfsView.contacts] from when a waking host first answered, or "" until it has.
	contacts string
}

func (e entry) String() string {
	line := strings.TrimSpace(fmt.Sprintf("%s # metasched: %s %s", e.host, e.phase, e.contacts))
	if e.phase.excludes() {
		return line
	}
	return "# " + line
}

var entryLine = regexp.MustCompile(`^(# ?)?(\S+) # metasched: ([a-z]+)(?: ([0-9a-f]{8}(?:,[0-9a-f]{8})*))?$`)

func parseEntry(line string) (entry, bool) {
	match := entryLine.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
	if match == nil || remote.CheckHost(match[2]) != nil {
		return entry{}, false
	}
	e := entry{match[2], phase(match[3]), match[4]}
	known := e.phase.waking() || e.phase.excludes() && e.contacts == ""
	// An operator who has commented our line out, or in, has made it their own.
	return e, known && e.phase.excludes() == (match[1] == "")
}

const byteOrderMark = "\uFEFF"

// excludes is the content of an exclude file.
type excludes struct {
	theirs  string  // every line that is not ours, as it was
	ours    []entry // one per host, in the order of their last change
	newline string
}

func parseExcludes(text string) (excludes, error) {
	body, marked := strings.CutPrefix(text, byteOrderMark)
	switch start := strings.TrimSpace(body); {
	case strings.ContainsRune(text, 0):
		return excludes{}, invalid.Errorf("it holds NUL bytes, as UTF-16 does, want UTF-8")
	case strings.HasPrefix(start, "<"), strings.HasPrefix(start, "{"), jsonArray.MatchString(start):
		return excludes{}, invalid.Errorf("it holds XML or JSON, want a plain list of hosts")
	}
	x := excludes{newline: "\n"}
	if strings.Contains(text, "\r\n") {
		x.newline = "\r\n"
	}
	var theirs strings.Builder
	if marked {
		theirs.WriteString(byteOrderMark)
	}
	seen := map[string]bool{}
	for line := range lines(body) {
		if e, ok := parseEntry(line); !ok {
			theirs.WriteString(line)
		} else if !seen[e.host] {
			seen[e.host] = true
			x.ours = append(x.ours, e)
		}
	}
	x.theirs = theirs.String()
	return x, nil
}

// lines is [strings.Lines], but a lone carriage return ends a line too, as it does for Hadoop.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := len(text)
			if at := strings.IndexAny(text, "\r\n"); at >= 0 {
				if end = at + 1; strings.HasPrefix(text[at:], "\r\n") {
					end++
				}
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

// jsonArray does not match a bracketed IPv6 address.
var jsonArray = regexp.MustCompile(`^\[\s*([]{"]|$)`)

// String puts our lines last. They never share a line with a byte order mark,
// which Hadoop would take for part of the host's name.
func (x excludes) String() string {
	var text strings.Builder
	text.WriteString(x.theirs)
	if len(x.ours) > 0 && x.theirs != "" && !strings.HasSuffix(x.theirs, "\n") {
		text.WriteString(x.newline)
	}
	for _, e := range x.ours {
		text.WriteString(e.String() + x.newline)
	}
	return text.String()
}

// operatorHosts splits the operator's lines as Hadoop does: at white space, up
// to a word that starts with '#'.
func (x excludes) operatorHosts() []string {
	var hosts []string
	for line := range lines(strings.TrimPrefix(x.theirs, byteOrderMark)) {
		for word := range strings.FieldsSeq(line) {
			if strings.HasPrefix(word, "#") {
				break
			}
			hosts = append(hosts, word)
		}
	}
	return hosts
}

// byHost indexes our entries. A host without one is in the phase back.
func (x excludes) byHost() map[string]entry {
	index := make(map[string]entry, len(x.ours))
	for _, e := range x.ours {
		index[e.host] = e
	}
	return index
}

// set moves each host's entry to the end, so that the file lists sleeping nodes
// in the order in which they fell asleep. Of a host's changes the last stands.
func (x *excludes) set(changes ...entry) {
	last := make(map[string]int, len(changes))
	for i, e := range changes {
		last[e.host] = i
	}
	x.ours = slices.DeleteFunc(x.ours, func(e entry) bool {
		_, changed := last[e.host]
		return changed
	})
	for i, e := range changes {
		if last[e.host] == i && e.phase != back {
			x.ours = append(x.ours, e)
		}
	}
}

// strays returns the entries that exclude a host for which yarn has none. Whoever
// took that one away may have left the host off, so these are the operator's to end.
func (x excludes) strays(yarn excludes) []entry {
	known := yarn.byHost()
	return slices.DeleteFunc(slices.Clone(x.ours), func(e entry) bool { return !e.phase.excludes() || known[e.host].phase != back })
}
