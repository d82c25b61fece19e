package procload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const meminfo = "MemTotal:        8000 kB\nMemFree:          100 kB\nMemAvailable:    6000 kB\n"

func procText(cpu, boot string) string {
	return "Welcome!\ncpu  " + cpu + "\ncpu0 1 1 1 1 1 1 1 1 1 1\nintr 5 0 0\nbtime " + boot + "\n" + meminfo
}

func TestUsageBetweenTwoReadings(t *testing.T) {
	earlier, err := parse(procText("100 100 100 100 100 100 100 100 100 100", "7"))
	require.NoError(t, err)
	const none = -1
	for name, c := range map[string]struct {
		cpu, boot string
		want      float64
	}{
		"every column counts":      {"101 102 104 200 137 108 116 132 100 100", "7", 63.0 / 200},
		"guest is inside user":     {"150 100 100 150 100 100 100 100 150 100", "7", 0.5},
		"iowait goes down":         {"150 100 100 100 90 100 100 100 100 100", "7", none},
		"idle makes up for iowait": {"150 100 100 160 90 100 100 100 100 100", "7", 0.5},
		"no time has passed":       {"100 100 100 100 100 100 100 100 100 100", "7", none},
		"the counters restarted":   {"1 1 1 9000 1 1 1 1 1 1", "7", none},
		"rebooted and overtook it": {"900 900 900 900 900 900 900 900 0 0", "8", none},
	} {
		later, err := parse(procText(c.cpu, c.boot))
		require.NoError(t, err, name)
		usage, ok := later.since(earlier)
		require.Equal(t, c.want != none, ok, name)
		if ok {
			assert.InDelta(t, c.want, usage.CPU, 1e-12, name)
			assert.InDelta(t, 0.25, usage.Memory, 1e-12, name)
		}
	}
}

func TestMemoryOfAKernelWithoutMemAvailable(t *testing.T) {
	r, err := parse("cpu 1 1 1 1 1 1 1 1\nMemTotal: 8000 kB\nMemFree: 1000 kB\n" +
		"Buffers: 400 kB\nCached: 600 kB\nSwapCached: 70 kB\n")
	require.NoError(t, err)
	assert.InDelta(t, 0.75, r.memory, 1e-12)
}

func TestBadTextIsExplained(t *testing.T) {
	const cpu = "cpu 1 1 1 1 1 1 1 1\n"
	for text, want := range map[string]string{
		meminfo:                                 "no cpu line",
		procText("1 2 3", "7"):                  "has 3 values, want at least 8",
		procText("1 1 1 -1 1 1 1 1", "7"):       `holds "-1"`,
		cpu + "MemTotal: 5 kB\n":                "no MemAvailable line, and /proc has no MemFree line",
		cpu + "MemTotal: 0\nMemAvailable: 0 kB": "MemTotal in /proc is 0",
	} {
		_, err := parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(procText("1 1 1 1 1 1 1 1", "7"), procText("9 9 9 9 0 9 9 18446744073709551615", "7"))
	f.Fuzz(func(t *testing.T, first, second string) {
		earlier, firstErr := parse(first)
		later, secondErr := parse(second)
		if usage, ok := later.since(earlier); ok && firstErr == nil && secondErr == nil {
			require.True(t, usage.CPU >= 0 && usage.CPU <= 1 && usage.Memory >= 0 && usage.Memory <= 1, usage)
		}
	})
}
