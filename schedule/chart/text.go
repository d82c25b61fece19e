package chart

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const ellipsis = "…"

// nameOr returns a name, or one like "task 3" for an item that has none.
func nameOr(name, what string, index int) string {
	if strings.TrimSpace(name) == "" {
		return what + " " + strconv.Itoa(index)
	}
	return name
}

// count returns words like "1 task" or "2 tasks".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// printable returns text as one line. It replaces invalid UTF-8, and the characters that would control the text around
// them.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// textWidth estimates the pixels that text takes at a font size. Only the viewer knows the font, so it errs on the
// wide side.
func textWidth(text string, size float64) float64 {
	total := 0.0
	for _, r := range text {
		total += runeWidth(r)
	}
	return total * size
}

// runeWidth is in units of the font size.
func runeWidth(r rune) float64 {
	kind := width.LookupRune(r).Kind()
	switch {
	case unicode.Is(unicode.Mn, r):
		return 0
	case strings.ContainsRune(" !'(),-./:;Ifijlrt|", r):
		return 0.34
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 1.05
	case strings.ContainsRune("%@MWmw…\uFFFD", r) || unicode.IsControl(r):
		return 0.95
	case unicode.IsUpper(r):
		return 0.74
	case r > unicode.MaxLatin1:
		return 0.66
	}
	return 0.58
}

// numberedName matches the number in a name such as "scene 12 edit".
var numberedName = regexp.MustCompile(`^\D+ (\d+) \D+$`)

// shortenName is shorten for the name of a task. It keeps a number between words, which tells similar names apart.
func shortenName(name string, size, room float64) string {
	short := shorten(name, size, room)
	match := numberedName.FindStringSubmatchIndex(name)
	if match == nil || strings.Contains(short, name[match[2]:match[3]]) {
		return short
	}
	return shorten(name[match[2]:], size, room)
}

// shorten fits text into so many pixels. It cuts from the middle, since names tend to differ at their ends. If too
// little would be left to tell anything, it returns "".
func shorten(text string, size, room float64) string {
	const fewestKept = 5
	if textWidth(text, size) <= max(room, 0) {
		return text
	}

	runes := []rune(text)
	left := room/size - textWidth(ellipsis, 1)
	var head, tail int // how many runes are kept at each end
	for {
		growHead := head <= tail
		next := runes[len(runes)-1-tail]
		if growHead {
			next = runes[head]
		}
		left -= runeWidth(next)
		if left < 0 {
			break
		}

		if growHead {
			head++
		} else {
			tail++
		}
	}

	if head+tail < fewestKept {
		return ""
	}
	return string(runes[:head]) + ellipsis + string(runes[len(runes)-tail:])
}

// A list is a line below a chart that names some items, such as "Late: bill, report".
type list struct {
	heading string
	names   []string
}

// fit returns the heading and as many names as fit into so many pixels, and counts the rest.
func (l list) fit(size, room float64) string {
	room -= textWidth(fmt.Sprintf(", and %d more", len(l.names)), size)
	line := l.heading + ": " + shorten(l.names[0], size, room/2)
	for k, name := range l.names[1:] {
		longer := line + ", " + shorten(name, size, room/2)
		if textWidth(longer, size) > room {
			return fmt.Sprintf("%s, and %d more", line, len(l.names)-1-k)
		}
		line = longer
	}
	return line
}
