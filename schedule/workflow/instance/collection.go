package instance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule/workflow"
)

// onlyOne returns the parser of a format that has one problem to a file.
func onlyOne(parse func(text []byte) (workflow.Problem, error)) parser {
	return func(text []byte, choice string) (workflow.Problem, error) {
		if _, err := choose([]string{""}, choice); err != nil {
			return workflow.Problem{}, err
		}
		return parse(text)
	}
}

// oneOfSeveral returns the parser of a format of shops, which may have several to a file.
func oneOfSeveral(parse func(s *scanner) (workflow.Problem, error)) parser {
	return func(text []byte, choice string) (workflow.Problem, error) {
		names, parts, err := splitShops(text)
		if err != nil {
			return workflow.Problem{}, err
		}
		k, err := choose(names, choice)
		if err != nil {
			return workflow.Problem{}, err
		}
		return parse(&parts[k])
	}
}

// splitShops returns the name and a scanner for each shop of a text. A shop begins at the OR-Library's line
// "instance NAME", or at Taillard's title, which gives no name. A text without either is one shop.
func splitShops(text []byte) (names []string, parts []scanner, err error) {
	s := newScanner(text)
	names = []string{""}
	parts = []scanner{*s}
	hasNumbers := false // whether the last part is more than a preface

	for len(s.rest) > 0 && s.err == nil {
		before := scanner{rest: s.rest, line: s.line}
		s.nextLine()
		name, named := s.instanceName()
		if !named && !s.atTaillardTitle() {
			hasNumbers = hasNumbers || s.atTwoNumbers()
			continue
		}

		last := len(parts) - 1
		alreadyNamed := names[last] != ""
		switch {
		case hasNumbers || (named && alreadyNamed):
			parts[last].rest = parts[last].rest[:len(parts[last].rest)-len(before.rest)]
			parts = append(parts, before)
			names = append(names, name)
		case !alreadyNamed: // drop the preface
			parts[last] = before
			names[last] = name
		}
		hasNumbers = false
		if len(parts) > maxProblems {
			s.fail("the file has over %d problems, want at most that", maxProblems)
		}
	}
	return names, parts, s.err
}

// instanceName returns the name on a line "instance NAME".
func (s *scanner) instanceName() (name string, ok bool) {
	first, others := cutWord(s.words)
	if !strings.EqualFold(string(first), "instance") || s.wordCount() != 2 {
		return "", false
	}
	return string(others), true
}

// atTwoNumbers reports whether the current line begins with two numbers, as a shop's size does and prose does not.
func (s *scanner) atTwoNumbers() bool {
	ahead := *s
	ahead.skipWord()
	return s.atNumber() && ahead.atNumber()
}

// choose returns the index of the problem that a choice names, or else numbers from 1. A problem without a name has "".
func choose(names []string, choice string) (int, error) {
	if choice == "" {
		if len(names) > 1 {
			return 0, fmt.Errorf("the file has %d problems, want its path to end in %s", len(names), listChoices(names))
		}
		return 0, nil
	}

	matches := func(name string) bool { return strings.EqualFold(name, choice) }
	if k := slices.IndexFunc(names, matches); k >= 0 {
		if slices.ContainsFunc(names[k+1:], matches) {
			return 0, fmt.Errorf("several problems are named %q, want a number from #1 to #%d", choice, len(names))
		}
		return k, nil
	}

	number, err := strconv.Atoi(choice)
	if err != nil || number < 1 || number > len(names) {
		return 0, fmt.Errorf("the file has no problem %q, want %s", choice, listChoices(names))
	}
	return number - 1, nil
}

// listChoices describes the ways to choose a problem.
func listChoices(names []string) string {
	const maxListed = 100
	numbers := "#1"
	if len(names) > 1 {
		numbers = fmt.Sprintf("a number from #1 to #%d", len(names))
	}

	var listed []string
	for _, name := range names {
		if name != "" {
			listed = append(listed, fmt.Sprintf("#%.40s", name))
		}
	}
	if len(listed) == 0 {
		return numbers
	}
	if len(listed) > maxListed {
		listed = append(listed[:maxListed], "and so on")
	}
	return numbers + " or a name: " + strings.Join(listed, ", ")
}
