package hadoop

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestParseExcludes(t *testing.T) {
	for _, test := range []struct{ text, operatorHosts, marks string }{
		{"a\tb #c d\n  e#f\rg", "a b e#f g", ""},
		{"\uFEFFa\r\n# caf\xe9\r\n", "a", ""},
		{"[2001:db8::1]:9866", "[2001:db8::1]:9866", ""},
		{"\uFEFFa   #  metasched: asleep \r\n", "", "a # metasched: asleep"},
		{"# b # metasched: starting\n# metasched: a draining", "", "# metasched: b starting|# metasched: a draining"},
		{"# a # metasched: asleep\n#b # metasched: asleep", "", ""},
		{"a # metasched: starting\n-V # metasched: asleep", "a -V", ""},
		{"a # note\rb # metasched: asleep\r", "a", "b # metasched: asleep"},
		{"a # metasched: booting 0123abcd,ffffffff", "", "a # metasched: booting 0123abcd,ffffffff"},
		{"a # metasched: asleep 20260101\nb # metasched: gone", "a b", ""},
		{"a # metasched: asleep, and keep it so\nb # metasched: asleep until=monday", "a b", ""},
		{"# metasched: a asleep label=x vcores=2 x.io/y=1", "", "# metasched: a asleep vcores=2 x.io/y=1 label=x"},
	} {
		x, err := parseExcludes(test.text)
		require.NoError(t, err, test.text)
		assert.Equal(t, test.operatorHosts, strings.Join(x.operatorHosts(), " "), test.text)
		var marks []string
		for _, m := range x.marks {
			marks = append(marks, m.String())
		}
		assert.Equal(t, test.marks, strings.Join(marks, "|"), test.text)
	}
}

func TestOtherFormatsAreRefused(t *testing.T) {
	for _, text := range []string{
		"\uFEFF <hosts/>", "[]", "[\n {\"hostName\": \"a\"}]", `{"hostName": "a"}`, "\xff\xfea\x00",
	} {
		_, err := parseExcludes(text)
		assert.ErrorIs(t, err, loadmodel.ErrInvalid, text)
	}
}

func FuzzExcludes(f *testing.F) {
	f.Add("\uFEFFa b # c\r\nd # metasched: asleep\n# no newline")
	f.Add("# e # metasched: recalled\nf")
	f.Add("# metasched: g booting 0123abcd memory=1 label=x")
	f.Fuzz(func(t *testing.T, text string) {
		x, err := parseExcludes(text)
		if err != nil {
			return
		}
		theirs := x.operatorHosts()
		x.set(mark{host: "added", phase: excluded, listed: true})
		again, err := parseExcludes(x.String())
		if err != nil {
			return // with our lines moved to the end, it starts like XML or JSON
		}
		require.Equal(t, x.marks, again.marks)
		require.Equal(t, theirs, again.operatorHosts())
		require.True(t, slices.Contains([]string{x.operatorText, x.operatorText + x.newline}, again.operatorText))
	})
}
