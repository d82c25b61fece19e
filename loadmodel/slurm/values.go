package slurm

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// emptyIfUnset returns "" where Slurm has a word for nothing.
func emptyIfUnset(text string) string {
	if text == "(null)" || text == "N/A" {
		return ""
	}
	return text
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// unitLetters stand for the powers of 1024, from the first.
const unitLetters = "KMGTP"

// parseNumber reads a count that may end in a unit letter. What Slurm prints for an unset count is 0.
func parseNumber(text string) (float64, error) {
	if text == "" || text == "*" {
		return 0, nil
	}
	last := len(text) - 1
	power := 1 + strings.Index(unitLetters, strings.ToUpper(text[last:]))
	digits := text
	if power > 0 {
		digits = text[:last]
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "0123456789.") != "" || x > math.MaxUint64 {
		return 0, fmt.Errorf("%.80q is not a count", text)
	}
	return math.Ldexp(x, 10*power), nil
}

// parseMegabytes reads an amount of memory, which is in megabytes if it has no unit.
func parseMegabytes(text string) (float64, error) {
	x, err := parseNumber(text)
	if strings.ContainsAny(text, unitLetters) {
		x /= 1 << 20
	}
	return x, err
}

// splitList splits text at the commas that are outside brackets and parentheses. It drops empty items.
func splitList(text string) []string {
	var items []string
	var depth, start int
	for i := range len(text) + 1 {
		switch {
		case i == len(text) || text[i] == ',' && depth == 0:
			if i > start {
				items = append(items, text[start:i])
			}
			start = i + 1
		case text[i] == '[' || text[i] == '(':
			depth++
		case text[i] == ']' || text[i] == ')':
			depth--
		}
	}
	return items
}
