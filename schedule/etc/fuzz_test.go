package etc_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/etc"
)

// FuzzRead checks that any text gives either an error with a line, or a valid
// matrix that survives being written and read again.
func FuzzRead(f *testing.F) {
	for _, test := range readable {
		f.Add(test.text, uint8(test.options.Nodes), uint8(0))
	}
	for _, test := range refused {
		f.Add(test.text, uint8(0), uint8(0))
		f.Add(test.text, uint8(0), uint8(162))
	}
	f.Fuzz(func(t *testing.T, text string, nodes, choice uint8) {
		answers := []*bool{nil, new(true), new(false)}
		m, err := etc.Read(strings.NewReader(text), options{
			Nodes:     int(nodes),
			NodeNames: answers[choice%3],
			TaskNames: answers[choice/3%3],
			Decimal:   []rune{0, '.', ','}[choice/9%3],
			Separator: []rune{0, ',', ';', '\t', '|', ' '}[choice/27%6],
			Transpose: choice >= 162,
		})
		if err != nil {
			known := errors.Is(err, etc.ErrFormat) || errors.Is(err, etc.ErrAmbiguous) || errors.Is(err, etc.ErrTooLarge)
			require.True(t, known, err)
			require.ErrorContains(t, err, "etc: line ")
			return
		}
		if nodes != 0 {
			require.Len(t, m.Times[0], int(nodes))
		}
		requireRoundTrip(t, m)
	})
}
