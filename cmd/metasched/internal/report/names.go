package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Printable writes each character that could steer a terminal as an escape, such as \x1b.
func Printable(text string) string {
	var printable strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			printable.WriteRune(r)
		} else {
			printable.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return printable.String()
}

// notText matches what a spreadsheet would run as a formula, or change as a number: 007, 2.10 or 1e5, but not 7.
var notText = regexp.MustCompile(`^(\s*[=+\-@]|0\d+$|\d*\.\d+$|[\d.]+[eE][+-]?\d+$|\d{16,}$)`)

// asText returns a cell that stays text in a spreadsheet.
func asText(text string) string {
	text = Printable(text)
	if notText.MatchString(text) {
		return "'" + text
	}
	return text
}

// names holds the names of the tasks or of the nodes. Any may be missing.
type names struct {
	what string // "task" or "node"
	list []string
}

// of returns a name, which it makes up if there is none. It returns "" for the index -1.
func (n names) of(index int) string {
	switch {
	case index < 0:
		return ""
	case index >= len(n.list) || n.list[index] == "":
		return fmt.Sprint(n.what, " ", index)
	}
	return n.list[index]
}

// all returns a name for each entry of the list.
func (n names) all() []string {
	all := make([]string, len(n.list))
	for k := range all {
		all[k] = n.of(k)
	}
	return all
}

// join returns the printable names at the first few indices, and counts the rest.
func (n names) join(indices []int, separator string) string {
	const most = 20
	var listed []string
	for _, index := range indices[:min(len(indices), most)] {
		listed = append(listed, Printable(n.of(index)))
	}
	if len(indices) > most {
		listed = append(listed, fmt.Sprintf("%d more", len(indices)-most))
	}
	return strings.Join(listed, separator)
}
