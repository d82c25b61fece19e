package problemjson

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/workflow"
)

// fill gives every field below v a value of its own. The whole numbers are too large for a float64.
func fill(v reflect.Value, next *int64) {
	*next++
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Type.Kind() != reflect.Func {
				fill(value, next)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), next)
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(element, next)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("Key"), element)
	case reflect.String:
		v.SetString(strings.Repeat("é", int(*next)))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(float64(*next) / 7)
	default:
		v.SetInt(1<<62 + *next)
	}
}

func checkRoundTrip[Problem any](t *testing.T) {
	t.Helper()
	var want Problem
	fill(reflect.ValueOf(&want).Elem(), new(int64))
	text, err := json.Marshal(want)
	require.NoError(t, err)
	got, warning, err := Decode[Problem](text)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Empty(t, warning)
}

func TestEveryStoredFieldKeepsItsValue(t *testing.T) {
	checkRoundTrip[schedule.Problem](t)
	checkRoundTrip[workflow.Problem](t)
	checkRoundTrip[place.Problem](t)
}

func TestWhatScriptsWrite(t *testing.T) {
	p, warning, err := Decode[workflow.Problem]([]byte(`{"tasks": [
		{"name": "a", "duration": 9e10, "due": null},
		{"name": "b", "times": ["1h30m", "never"], "due": "3d", "after": ["a", {"task": "a", "lag": "0:01:30"}]}
	], "nodes": [{"slots": 2.0}]}`))
	require.NoError(t, err)
	assert.Empty(t, warning)
	assert.Equal(t, workflow.Problem{
		Tasks: []workflow.Task{
			{Name: "a", Duration: 90 * time.Second},
			{
				Name: "b", Times: []time.Duration{90 * time.Minute, workflow.Never}, Due: new(72 * time.Hour),
				After: []workflow.Dependency{{Task: "a"}, {Task: "a", Lag: 90 * time.Second}},
			},
		},
		Nodes: []workflow.Node{{Slots: 2}},
	}, p)

	rules, _, err := Decode[place.Problem]([]byte(`{"Rules": [{"Kind": "AllOrNothing"}, {"Kind": "at most"}]}`))
	require.NoError(t, err)
	assert.Equal(t, []place.Rule{{Kind: place.AllOrNothing}, {Kind: place.AtMost}}, rules.Rules)
}

func TestANumberStaysNanosecondsWithAWarning(t *testing.T) {
	p, warning, err := Decode[schedule.Problem]([]byte(`{"Tasks": [{"Duration": 90}]}`))
	require.NoError(t, err)
	assert.Equal(t, 90*time.Nanosecond, p.Tasks[0].Duration)
	assert.Equal(t, `line 1: Tasks[0].Duration is 90ns, since a number is nanoseconds; write "90s" for seconds`, warning)
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\"Tasks\": [{},\n{\"Duraton\": 1}]}":                       `line 2: Tasks[1] has the unknown field "Duraton", want one of Name, Kind,`,
		`{"Tasks": [{"Duration": 1.5}]}`:                             `Tasks[0].Duration is 1.5, want a string with a unit`,
		`{"Tasks": [{"Duration": "1:30"}]}`:                          `may be hours or minutes`,
		`{"Tasks": [{"Times": [null]}]}`:                             `Tasks[0].Times[0] is null`,
		`{"Tasks": [{"Demand": {"cpu": 0.5}}]}`:                      `Tasks[0].Demand.cpu is 0.5, want a whole number`,
		`{"Tasks": [{"After": "a"}]}`:                                `After is "a", want a list`,
		`{"Tasks": [], "tasks": []}`:                                 `has the field Tasks twice`,
		`{"Shared": {"crew": 1, "crew": 2}}`:                         `has the key "crew" twice`,
		`{"Nodes": [{"Speed": NaN}]}`:                                `Nodes[0].Speed is not valid JSON`,
		`{"Tasks": [{"Name": "a"}`:                                   `Tasks is cut short`,
		`[{"Name": "a"}]`:                                            `the problem is a list, want an object`,
		`{} {}`:                                                      `more text follows`,
		`{"Tasks": [{"Times": [0` + strings.Repeat(",0", MaxEntries): `has over 1000000 entries`,
	} {
		_, _, err := Decode[workflow.Problem]([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
