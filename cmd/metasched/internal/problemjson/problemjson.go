// Package problemjson reads a planner's Problem from JSON.
//
// What encoding/json has written keeps its meaning exactly. For JSON that people and scripts write, it also takes a
// duration such as "5m" or "never", a parent's name for a dependency, a rule's kind in words, and 2.0 for 2. Unlike
// encoding/json, it refuses a field that is unknown or repeated, and its errors give the line and the path.
package problemjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule/workflow"
)

// Limits on a problem.
const (
	MaxBytes   = 256 << 20
	MaxEntries = 1_000_000 // of one list
)

// Decode reads a problem. The warning, if not "", is about a duration that is so short that its author may have
// meant seconds.
func Decode[Problem any](text []byte) (p Problem, warning string, err error) {
	d := &decoder{text: text, tokens: json.NewDecoder(bytes.NewReader(text)), fields: map[reflect.Type][]string{}}
	d.tokens.UseNumber()
	if err := d.value(reflect.ValueOf(&p).Elem()); err != nil {
		return p, "", d.locate(err)
	}
	if _, err := d.tokens.Token(); !errors.Is(err, io.EOF) {
		return p, "", fmt.Errorf("line %d: more text follows the problem, want one JSON object", d.line())
	}
	return p, d.warning, nil
}

// A decoder fills Go values from a stream of tokens.
type decoder struct {
	text    []byte
	tokens  *json.Decoder
	path    []string                  // of the value that is being read, as in ".Tasks", "[3]"
	fields  map[reflect.Type][]string // the results of fieldNames
	warning string
}

func (d *decoder) line() int { return 1 + bytes.Count(d.text[:d.tokens.InputOffset()], []byte("\n")) }

func (d *decoder) where() string {
	path := strings.TrimPrefix(strings.Join(d.path, ""), ".")
	if path == "" {
		path = "the problem"
	}
	return fmt.Sprintf("line %d: %s", d.line(), path)
}

// locate adds the place at which reading stopped to an error.
func (d *decoder) locate(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s is cut short", d.where())
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s is not valid JSON: %w", d.where(), err)
	}
	return fmt.Errorf("%s %w", d.where(), err)
}

// value reads the next value into v. Its own errors complete a sentence that begins with the path.
func (d *decoder) value(v reflect.Value) error {
	token, err := d.tokens.Token()
	if err != nil {
		return err
	}
	if token == nil {
		if d.inList() {
			return errors.New(`is null, want a value; a time on a node that cannot run the task is "never"`)
		}
		return nil
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}

	name, isString := token.(string)
	switch {
	case isString && v.Type() == reflect.TypeFor[workflow.Dependency]():
		v.Set(reflect.ValueOf(workflow.Dependency{Task: name}))
		return nil
	case token == json.Delim('{') && v.Kind() == reflect.Struct:
		return d.object(v)
	case token == json.Delim('{') && v.Kind() == reflect.Map:
		return d.mapping(v)
	case token == json.Delim('[') && v.Kind() == reflect.Slice:
		return d.list(v)
	}
	return d.scalar(v, token)
}

func (d *decoder) inList() bool {
	return len(d.path) > 0 && strings.HasPrefix(d.path[len(d.path)-1], "[")
}

// member reads the next value into v, which lies one step down the path. After an error, the path leads to its cause.
func (d *decoder) member(step string, v reflect.Value) error {
	d.path = append(d.path, step)
	if err := d.value(v); err != nil {
		return err
	}
	d.path = d.path[:len(d.path)-1]
	return nil
}

// eachKey calls read for each key of an object that has been opened, and then closes the object.
func (d *decoder) eachKey(read func(key string) error) error {
	for d.tokens.More() {
		token, err := d.tokens.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string) // the decoder allows nothing else here
		if err := read(key); err != nil {
			return err
		}
	}
	_, err := d.tokens.Token()
	return err
}

func (d *decoder) object(v reflect.Value) error {
	names := d.fieldNames(v.Type())
	seen := make([]bool, len(names))
	return d.eachKey(func(key string) error {
		k := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		if k < 0 {
			return fmt.Errorf("has the unknown field %.60q, want one of %s", key, strings.Join(names, ", "))
		}
		if seen[k] {
			return fmt.Errorf("has the field %s twice", names[k])
		}
		seen[k] = true
		return d.member("."+names[k], v.FieldByName(names[k]))
	})
}

// fieldNames returns the fields of a struct that JSON can hold.
func (d *decoder) fieldNames(t reflect.Type) []string {
	if d.fields[t] == nil {
		for field := range t.Fields() {
			if field.IsExported() && field.Type.Kind() != reflect.Func {
				d.fields[t] = append(d.fields[t], field.Name)
			}
		}
	}
	return d.fields[t]
}

func (d *decoder) mapping(v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	return d.eachKey(func(key string) error {
		if v.MapIndex(reflect.ValueOf(key)).IsValid() {
			return fmt.Errorf("has the key %.60q twice", key)
		}
		element := reflect.New(v.Type().Elem()).Elem()
		if err := d.member("."+key, element); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key), element)
		return nil
	})
}

func (d *decoder) list(v reflect.Value) error {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for k := 0; d.tokens.More(); k++ {
		if k == MaxEntries {
			return fmt.Errorf("has over %d entries, want at most that", MaxEntries)
		}
		v.Grow(1)
		v.SetLen(k + 1)
		if err := d.member("["+strconv.Itoa(k)+"]", v.Index(k)); err != nil {
			return err
		}
	}
	_, err := d.tokens.Token()
	return err
}
