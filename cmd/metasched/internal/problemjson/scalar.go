package problemjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/place"
)

// scalar stores a token in v.
func (d *decoder) scalar(v reflect.Value, token json.Token) error {
	var err error
	text, isString := token.(string)
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		err = d.setDuration(v, token)
	case v.Type() == reflect.TypeFor[place.RuleKind]() && isString:
		err = setRuleKind(v, text)
	default:
		err = setPlain(v, token)
	}
	if err != nil {
		return fmt.Errorf("is %s, %w", describe(token), err)
	}
	return nil
}

func describe(token json.Token) string {
	switch token {
	case json.Delim('{'):
		return "an object"
	case json.Delim('['):
		return "a list"
	}
	if text, isString := token.(string); isString {
		return fmt.Sprintf("%.60q", text)
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(token))
}

// suspiciouslyShort is the duration below which a number was likelier meant in seconds than in nanoseconds.
const suspiciouslyShort = 10 * time.Millisecond

func (d *decoder) setDuration(v reflect.Value, token json.Token) error {
	if text, isString := token.(string); isString {
		duration, err := parseDuration(text)
		v.SetInt(int64(duration))
		return err
	}

	nanoseconds, ok := wholeNumber(token)
	if !ok {
		return errors.New(`want a string with a unit, such as "1.5s" or "5m", or a whole number of nanoseconds`)
	}
	v.SetInt(nanoseconds)
	if duration := time.Duration(nanoseconds); duration > 0 && duration < suspiciouslyShort && d.warning == "" {
		d.warning = fmt.Sprintf(`%s is %v, since a number is nanoseconds; write "%ds" for seconds`,
			d.where(), duration, nanoseconds)
	}
	return nil
}

func parseDuration(text string) (time.Duration, error) {
	if strings.EqualFold(text, "never") {
		return schedule.Never, nil
	}
	if exact, err := time.ParseDuration(text); err == nil {
		return exact, nil
	}
	if cell.IsClock(text) && strings.Count(text, ":") == 1 {
		return 0, errors.New(`which may be hours or minutes: write it like "1h30m" or "1m30s"`)
	}
	duration, err := cell.Notation{Decimal: '.'}.Duration(text, 0)
	if err != nil {
		return 0, errors.New(`want a duration of up to 36 years, such as "90s", "1h30m" or "3d"; ` +
			"a moment counts from the start of the plan")
	}
	return duration, nil
}

func setRuleKind(v reflect.Value, text string) error {
	squeeze := strings.NewReplacer(" ", "", "_", "", "-", "")
	var known []string
	for kind := place.AllOrNothing; kind <= place.MovingAtMost; kind++ {
		if strings.EqualFold(squeeze.Replace(kind.String()), squeeze.Replace(text)) {
			v.SetInt(int64(kind))
			return nil
		}
		known = append(known, strconv.Quote(kind.String()))
	}
	return fmt.Errorf("want one of %s", strings.Join(known, ", "))
}

func setPlain(v reflect.Value, token json.Token) error {
	switch v.Kind() {
	case reflect.String:
		text, ok := token.(string)
		v.SetString(text)
		return want(ok, "a string")
	case reflect.Bool:
		truth, ok := token.(bool)
		v.SetBool(truth)
		return want(ok, "true or false")
	case reflect.Int, reflect.Int64:
		whole, ok := wholeNumber(token)
		v.SetInt(whole)
		return want(ok && !v.OverflowInt(whole), "a whole number")
	case reflect.Float64:
		number, _ := token.(json.Number)
		value, err := number.Float64()
		v.SetFloat(value)
		return want(err == nil, "a number")
	case reflect.Slice:
		return errors.New("want a list")
	default:
		return errors.New("want an object")
	}
}

func want(got bool, what string) error {
	if got {
		return nil
	}
	return errors.New("want " + what)
}

// wholeNumber also takes 2.0 and 9e10, as Python writes its floats.
func wholeNumber(token json.Token) (int64, bool) {
	number, _ := token.(json.Number)
	if whole, err := number.Int64(); err == nil {
		return whole, true
	}
	value, err := number.Float64()
	return int64(value), err == nil && value == math.Trunc(value) && math.Abs(value) < math.MaxInt64
}
