package hadoop

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

const byteOrderMark = "\uFEFF"

// excludes is the content of an exclude file.
type excludes struct {
	operatorText string // every line that is not a mark, as it was
	marks        []mark // one for each host, in the order of their last change
	newline      string
}

// jsonArray does not match a bracketed IPv6 address.
var jsonArray = regexp.MustCompile(`^\[\s*([]{"]|$)`)

func parseExcludes(text string) (excludes, error) {
	body, hasOrderMark := strings.CutPrefix(text, byteOrderMark)
	start := strings.TrimSpace(body)
	switch {
	case strings.ContainsRune(text, 0):
		return excludes{}, invalid.Errorf("it holds NUL bytes, as UTF-16 does, want UTF-8")
	case strings.HasPrefix(start, "<"), strings.HasPrefix(start, "{"), jsonArray.MatchString(start):
		return excludes{}, invalid.Errorf("it holds XML or JSON, want a plain list of hosts")
	}
	x := excludes{newline: "\n"}
	if strings.Contains(text, "\r\n") {
		x.newline = "\r\n"
	}
	var operatorText strings.Builder
	if hasOrderMark {
		operatorText.WriteString(byteOrderMark)
	}
	marked := map[string]bool{}
	for line := range lines(body) {
		m, ours := parseMark(line)
		if !ours {
			operatorText.WriteString(line)
		} else if !marked[m.host] {
			marked[m.host] = true
			x.marks = append(x.marks, m)
		}
	}
	x.operatorText = operatorText.String()
	return x, nil
}

// lines is [strings.Lines], but a lone carriage return ends a line too, as it does for Hadoop.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := strings.IndexAny(text, "\r\n")
			switch {
			case end < 0:
				end = len(text)
			case strings.HasPrefix(text[end:], "\r\n"):
				end += 2
			default:
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

// String puts the marks last. They never share a line with a byte order mark, which Hadoop would take for part of
// the host's name.
func (x excludes) String() string {
	var text strings.Builder
	text.WriteString(x.operatorText)
	lineOpen := x.operatorText != "" && !strings.HasSuffix(x.operatorText, "\n")
	if lineOpen && len(x.marks) > 0 {
		text.WriteString(x.newline)
	}
	for _, m := range x.marks {
		text.WriteString(m.String() + x.newline)
	}
	return text.String()
}

// operatorHosts splits the operator's lines as Hadoop does: at white space, up to a word that starts with '#'.
func (x excludes) operatorHosts() []string {
	var hosts []string
	for line := range lines(strings.TrimPrefix(x.operatorText, byteOrderMark)) {
		for word := range strings.FieldsSeq(line) {
			if strings.HasPrefix(word, "#") {
				break
			}
			hosts = append(hosts, word)
		}
	}
	return hosts
}

// byHost indexes the marks. A host without one is in the phase inService.
func (x excludes) byHost() map[string]mark {
	index := make(map[string]mark, len(x.marks))
	for _, m := range x.marks {
		index[m.host] = m
	}
	return index
}

// set moves each host's mark to the end, so that the file lists sleeping nodes in the order in which they fell
// asleep. A host's last change stands.
func (x *excludes) set(changes ...mark) {
	last := make(map[string]int, len(changes))
	for i, m := range changes {
		last[m.host] = i
	}
	x.marks = slices.DeleteFunc(x.marks, func(m mark) bool {
		_, changed := last[m.host]
		return changed
	})
	for i, m := range changes {
		if last[m.host] == i && m.phase != inService {
			x.marks = append(x.marks, m)
		}
	}
}

// orphans returns the marks that list a host for which YARN's file has no mark. Whoever took that one away may have
// left the host off, so these are the operator's to remove.
func (x excludes) orphans(yarn excludes) []mark {
	known := yarn.byHost()
	return slices.DeleteFunc(slices.Clone(x.marks), func(m mark) bool {
		return !m.listed || known[m.host].phase != inService
	})
}
