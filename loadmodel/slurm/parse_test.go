package slurm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHostlistAgreesWithExpansion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text := ""
		names := []string{""}
		for _, prefix := range []string{"r", []string{"n", "-1"}[random.IntN(2)]}[:1+random.IntN(2)] {
			width := random.IntN(4)
			low := random.IntN(12)
			single := 30 + random.IntN(80)
			high := low + random.IntN(12)
			text += fmt.Sprintf("%s[%0*d-%0*d,%d]", prefix, width, low, width, high, single)
			var longer []string
			for _, name := range names {
				longer = append(longer, fmt.Sprint(name, prefix, single))
				for i := low; i <= high; i++ {
					longer = append(longer, fmt.Sprintf("%s%s%0*d", name, prefix, width, i))
				}
			}
			names = longer
		}
		list, err := parseHostlist("login," + text + "x")
		require.NoError(t, err)
		require.InDelta(t, len(names)+1, list.size(), 0)
		require.True(t, list.contains("login"))
		members := map[string]bool{}
		for _, name := range names {
			members[name+"x"] = true
		}
		for name := range members {
			at := random.IntN(len(name))
			inserted := name[:at] + "0" + name[at:]
			changed := name[:at] + "7" + name[at+1:]
			for _, near := range []string{name, name[:at], name + "0", inserted, changed} {
				require.Equal(t, members[near], list.contains(near), "%s in %s", near, text)
			}
		}
	}
	for _, text := range []string{"n[1", "n1]", "n[]", "n[2-1]", "n[a]", "n[1,[2]]"} {
		_, err := parseHostlist(text)
		require.ErrorContains(t, err, "is not a list of nodes", text)
	}
}

func TestParseGRES(t *testing.T) {
	type counts = map[string]float64
	for text, want := range map[string]counts{
		"":                                      nil,
		"gpu:0":                                 nil,
		"gres:gpu":                              {"gpu": 1},
		"gres:gpu:2080ti":                       {"gpu": 1, "gpu:2080ti": 1},
		"gres/gpu:2080:2":                       {"gpu": 2, "gpu:2080": 2},
		"cpu=4,gres/gpu:a100=2":                 {"gpu": 2, "gpu:a100": 2},
		"gpu:a100:2(S:0-1),gpu:1g.5gb:7(S:0,2)": {"gpu": 9, "gpu:a100": 2, "gpu:1g.5gb": 7},
		"gpu:(null):3(IDX:0,2-3),shard:0(0/8)":  {"gpu": 3},
		"gpu:t4:0(IDX:N/A),mps:200":             {"mps": 200},
		"bandwidth:lustre:no_consume:4G":        {"bandwidth": 4 << 30, "bandwidth:lustre": 4 << 30},
		"scratch:no_consume:1k":                 {"scratch": 1024},
	} {
		got, err := parseGRES(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestSatisfies(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": true, "a": true, "c": false, "ab": false, "a&b": true, "a,c": false, "c|b": true,
		"a|b&c": false, "c&a|b": true, "a|(b&c)": true, "c&(a|b)": false, "((c|a)&b)": true,
		"[c|d]": false, "a&[c|b]": true, "c*2": true, "[(c&d)*4&e*1]&f": false,
	} {
		assert.Equal(t, want, satisfies([]string{"a", "b"}, constraint), constraint)
	}
	for _, broken := range []string{")", "((", "*", "&|", "a]*"} {
		assert.NotPanics(t, func() { satisfies(nil, broken) }, broken)
	}
}

func TestParseTasks(t *testing.T) {
	for text, want := range map[string]int{
		"": 1, "7": 1, "0-9": 10, "1-10:4,20": 4, "1-100%8": 8, "1,2%8": 2, "0-4000000": 4000001,
	} {
		got, err := parseTasks(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestOutputThatIsNoTableIsAnError(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n1"}, {"NodeList": "n2"}}}
	for _, test := range []struct{ old, spoilt, want string }{
		{"gpu:0|", "gpu:0", "want a row of 11 columns"},
		{"n1", "CLUSTER: a\nn1", `sinfo printed "CLUSTER: a\nn1|`},
		{"8000|", "NaN|", `node "n1": Memory: "NaN" is not a count`},
		{"0/8/0/8", "8", `node "n1": CPUsState: "8" is not`},
	} {
		c := newCluster(Config{}, func(ctx context.Context, argv ...string) (string, error) {
			out, err := s.run(ctx, argv...)
			return strings.ReplaceAll(out, test.old, test.spoilt), err
		})
		_, err := c.Sample(t.Context(), nil)
		require.ErrorContains(t, err, test.want)
	}
}
