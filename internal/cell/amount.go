package cell

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"unicode"
)

// An Amount is some of a resource.
type Amount struct {
	Value float64

	// Unit is "" for a plain number, "bytes" for any size in bytes, and otherwise the word that was written.
	// Only amounts of the same Unit can be compared.
	Unit string
}

const bytes = "bytes"

var amountUnits = map[string]Amount{
	"": {1, ""}, "core": {1, ""}, "cores": {1, ""}, "vcpu": {1, ""}, "vcpus": {1, ""}, "count": {1, ""},
	"m": {1e-3, ""}, "milli": {1e-3, ""}, "millicores": {1e-3, ""},

	"b": {1, bytes}, "bytes": {1, bytes},
	"kb": {1e3, bytes}, "mb": {1e6, bytes}, "gb": {1e9, bytes}, "g": {1e9, bytes}, "tb": {1e12, bytes},
	"ki": {1 << 10, bytes}, "mi": {1 << 20, bytes}, "gi": {1 << 30, bytes}, "ti": {1 << 40, bytes},
	"kib": {1 << 10, bytes}, "mib": {1 << 20, bytes}, "gib": {1 << 30, bytes}, "tib": {1 << 40, bytes},
}

// IsAmountUnit reports whether a word in lower case is a unit that [Notation.Amount] converts.
func IsAmountUnit(word string) bool {
	_, ok := amountUnits[word]
	return ok
}

// Amount parses a number of at least 0 with an optional unit, such as 2, 500m or 4 GiB. columnUnit, in lower case, is
// the unit of a bare number.
func (n Notation) Amount(text, columnUnit string) (Amount, error) {
	number, word := cutNumber(text)
	isWord := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	if !IsNumber(number) || strings.HasPrefix(number, "-") || !isWord {
		return Amount{}, errors.New("want an amount of at least 0, such as 2, 0.5 or 4GB")
	}
	value, err := n.Number(number)
	if err != nil {
		return Amount{}, err
	}

	if word == "M" { // as in Kubernetes, where m is a thousandth
		word = "mb"
	}
	word = cmp.Or(strings.ToLower(word), columnUnit)
	unit, known := amountUnits[word]
	if !known {
		return Amount{Value: value, Unit: word}, nil
	}
	value *= unit.Value
	if unit.Unit == bytes {
		value = math.Round(value)
	}
	return Amount{Value: value, Unit: unit.Unit}, nil
}
