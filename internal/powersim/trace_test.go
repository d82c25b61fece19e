package powersim

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadTrace(t *testing.T) {
	for _, text := range []string{
		"avg_cpu,avg_mem\n0.25,0.9\n0.5,0.9\n",
		"mem,cpu_util_percent\n90,25\n90,50",
		"Load in March\n\nmem;cpu\n0,9;0,25\n;\n0,9;0,5\n",
		"\uFEFF\"CPU %\",mem\r\n 25 ,1\r\n\r\n50,1\r\n",
	} {
		shares, err := ReadTrace(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, []float64{0.25, 0.5}, shares, text)
	}
}

func TestBadTraceIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "empty",
		"cpu\n":             "no rows",
		"0.5,0.2\n":         `has "cpu" in its name`,
		"cpu\n0.5\n45\n":    `line 3: "cpu" is "45", want a fraction from 0 to 1, or "percent"`,
		"cpu %\nNaN\n":      "want a percentage",
		"mem,cpu\n0,0\n0\n": "line 3",
	} {
		_, err := ReadTrace(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzReadTrace(f *testing.F) {
	f.Add("mem,cpu_percent\n90,25\n")
	f.Fuzz(func(t *testing.T, text string) {
		shares, err := ReadTrace(strings.NewReader(text))
		require.Equal(t, err == nil, len(shares) > 0)
		for _, share := range shares {
			require.True(t, share >= 0 && share <= 1, share)
		}
	})
}
