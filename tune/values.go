package tune

import (
	"fmt"
	"strconv"
)

// Values holds a value for each setting, by name. They are text, ready for a command line or a file of settings.
//
// Its methods panic if a name is missing or its value is of another kind, since that is a mistake in the program.
type Values map[string]string

// Float returns the value of any setting that is a number.
func (v Values) Float(name string) float64 {
	number, err := strconv.ParseFloat(v.Choice(name), 64)
	if err != nil {
		panic(fmt.Sprintf("tune: setting %q is %q, want a number", name, v[name]))
	}
	return number
}

// Int returns the value of a setting from [Int] or [LogInt].
func (v Values) Int(name string) int {
	number, err := strconv.Atoi(v.Choice(name))
	if err != nil {
		panic(fmt.Sprintf("tune: setting %q is %q, want a whole number", name, v[name]))
	}
	return number
}

// Choice returns the value of a setting from [Choice].
func (v Values) Choice(name string) string {
	text, ok := v[name]
	if !ok {
		panic(fmt.Sprintf("tune: there is no setting %q in %v", name, v))
	}
	return text
}

// A Trial is the result of trying some values.
type Trial struct {
	_ [0]func()

	Values Values
	Cost   float64 // +Inf if the trial failed
}
