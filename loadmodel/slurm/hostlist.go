package slurm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A hostlist is a set of names such as "login,r[1-2]n[01-16,20]". It is never expanded, so a job
// that names thousands of nodes takes no more memory than its text.
type hostlist struct {
	plain    map[string]bool
	patterns []pattern
}

// A pattern is a run of pieces. Each is some text, then a number from its spans if it has any.
type pattern []piece

type piece struct {
	text  string
	spans []span
}

// A span is the numbers from low to high, padded with zeros to width digits.
type span struct {
	low, high uint64
	width     int
}

func parseHostlist(text string) (hostlist, error) {
	var h hostlist
	for _, item := range splitList(text) {
		if !strings.ContainsAny(item, "[]") {
			if h.plain == nil {
				h.plain = map[string]bool{}
			}
			h.plain[item] = true
			continue
		}
		p, ok := parsePattern(item)
		if !ok {
			return hostlist{}, fmt.Errorf("%.80q is not a list of nodes", text)
		}
		h.patterns = append(h.patterns, p)
	}
	return h, nil
}

func parsePattern(item string) (p pattern, ok bool) {
	for item != "" {
		text, rest, opened := strings.Cut(item, "[")
		ranges, rest, closed := strings.Cut(rest, "]")
		if opened != closed || strings.Contains(text, "]") {
			return nil, false
		}
		if !opened {
			return append(p, piece{text: text}), true
		}
		var spans []span
		for numbers := range strings.SplitSeq(ranges, ",") {
			s, ok := parseSpan(numbers)
			if !ok {
				return nil, false
			}
			spans = append(spans, s)
		}
		p = append(p, piece{text, spans})
		item = rest
	}
	return p, true
}

// parseSpan reads "7" or "01-16".
func parseSpan(text string) (s span, ok bool) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	low, lowErr := strconv.ParseUint(first, 10, 64)
	high, highErr := strconv.ParseUint(last, 10, 64)
	return span{low, high, len(first)}, lowErr == nil && highErr == nil && low <= high
}

func (h hostlist) empty() bool { return len(h.plain) == 0 && len(h.patterns) == 0 }

func (h hostlist) contains(name string) bool {
	return h.plain[name] || slices.ContainsFunc(h.patterns, func(p pattern) bool { return p.matches(name) })
}

func (p pattern) matches(name string) bool {
	if len(p) == 0 {
		return name == ""
	}
	name, ok := strings.CutPrefix(name, p[0].text)
	if !ok || p[0].spans == nil {
		return ok && name == ""
	}
	var number uint64
	for digits := 1; digits <= len(name) && isDigit(name[digits-1]); digits++ {
		number = 10*number + uint64(name[digits-1]-'0')
		holds := func(s span) bool {
			rightlyPadded := digits == s.width || digits > s.width && name[0] != '0'
			return s.low <= number && number <= s.high && rightlyPadded
		}
		if p[1:].matches(name[digits:]) && slices.ContainsFunc(p[0].spans, holds) {
			return true
		}
	}
	return false
}

// size counts the names, if no two ranges overlap.
func (h hostlist) size() float64 {
	total := float64(len(h.plain))
	for _, p := range h.patterns {
		names := 1.0
		for _, piece := range p {
			numbers := 0.0
			for _, s := range piece.spans {
				numbers += float64(s.high-s.low) + 1
			}
			names *= max(1, numbers)
		}
		total += names
	}
	return total
}
