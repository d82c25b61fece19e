package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// A Setting is a name and the values that it may take. [NewSpace] checks it.
type Setting struct{ definition definition }

// Real returns a setting that takes numbers from low to high. It has 1,000 to 10,000 steps, each a power of ten.
func Real(name string, low, high float64) Setting {
	return Setting{definition{Name: name, Kind: kindReal, Low: low, High: high}}
}

// Log is [Real] for a setting whose order of magnitude matters, such as a rate. Its steps are equal ratios, and low
// must be above 0.
func Log(name string, low, high float64) Setting {
	return Setting{definition{Name: name, Kind: kindLog, Low: low, High: high}}
}

// Int returns a setting that takes whole numbers from low to high, which are at most 10¹⁵ from 0. If there are more
// than 10,000, it takes the steps of [Real].
func Int(name string, low, high int) Setting {
	return Setting{definition{Name: name, Kind: kindInt, Low: float64(low), High: float64(high)}}
}

// LogInt is [Log] for whole numbers, such as the size of a buffer. Its steps are ratios of about 1%, and at least 1.
func LogInt(name string, low, high int) Setting {
	return Setting{definition{Name: name, Kind: kindLogInt, Low: float64(low), High: float64(high)}}
}

// Choice returns a setting that takes one of some texts, which have no order.
func Choice(name string, choices ...string) Setting {
	return Setting{definition{Name: name, Kind: kindChoice, Choices: slices.Clone(choices)}}
}

type kind string

const (
	kindReal   kind = "real"
	kindLog    kind = "log"
	kindInt    kind = "int"
	kindLogInt kind = "logint"
	kindChoice kind = "choice"
)

func (k kind) whole() bool       { return k == kindInt || k == kindLogInt }
func (k kind) logarithmic() bool { return k == kindLog || k == kindLogInt }

// A definition is a setting as a journal stores it.
type definition struct {
	Name    string   `json:"name"`
	Kind    kind     `json:"kind"`
	Low     float64  `json:"low,omitzero"`
	High    float64  `json:"high,omitzero"`
	Choices []string `json:"choices,omitempty"`

	// Extra holds the values of known trials that lie between the steps.
	Extra []float64 `json:"extra,omitempty"`
}

// The limits keep whole numbers exact in a float64, and the arithmetic of steps finite.
const (
	largestWhole = 1e15
	largestReal  = 1e100
	smallestLog  = 1e-100
)

func (d definition) validate() error {
	if d.Name == "" || !utf8.ValidString(d.Name) {
		return errors.New("its name is empty or is not UTF-8")
	}
	switch d.Kind {
	case kindChoice:
		return d.validateChoices()
	case kindReal, kindLog, kindInt, kindLogInt:
		return d.validateRange()
	}
	return fmt.Errorf("its kind is %q, want a setting from Real, Log, Int, LogInt or Choice", d.Kind)
}

func (d definition) validateChoices() error {
	if len(d.Choices) == 0 {
		return errors.New("it has no choices, want at least one")
	}
	seen := map[string]bool{}
	for _, choice := range d.Choices {
		if seen[choice] || !utf8.ValidString(choice) {
			return fmt.Errorf("its choice %q is repeated or is not UTF-8", choice)
		}
		seen[choice] = true
	}
	return nil
}

func (d definition) validateRange() error {
	most := largestReal
	if d.Kind.whole() {
		most = largestWhole
	}
	least := -most
	if d.Kind.logarithmic() {
		least = smallestLog
	}
	if !(least <= d.Low && d.Low <= d.High && d.High <= most) {
		return fmt.Errorf("it runs from %v to %v, want %g <= low <= high <= %g", d.Low, d.High, least, most)
	}
	return nil
}

// allowed describes the values that the setting may take.
func (d definition) allowed() string {
	switch {
	case d.Kind == kindChoice:
		return fmt.Sprintf("one of %q", d.Choices)
	case d.Kind.whole():
		return fmt.Sprintf("a whole number from %s to %s", formatNumber(d.Low), formatNumber(d.High))
	}
	return fmt.Sprintf("a number from %s to %s", formatNumber(d.Low), formatNumber(d.High))
}

// parse returns the number that a text stands for, if the setting may take it.
func (d definition) parse(text string) (number float64, ok bool) {
	number, err := strconv.ParseFloat(text, 64)
	inRange := d.Low <= number && number <= d.High
	return number, err == nil && inRange && (!d.Kind.whole() || number == math.Trunc(number))
}

// formatNumber writes a number with the fewest digits that give it back, and without an exponent unless it is extreme.
func formatNumber(number float64) string {
	const small, large = 1e-9, 1e21
	if number == 0 {
		return "0" // and not -0
	}
	if size := math.Abs(number); size < small || size >= large {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
