package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/metasched/metasched/reliability"
)

const maxTraceBytes = 256 << 20

// trace holds each server's outages, in order, from day 0 to its last day.
type trace struct {
	servers [][]reliability.Outage
	days    float64
}

type event struct {
	Server string   `json:"node_id"`
	Day    *float64 `json:"event_time"`
	Type   string   `json:"event_type"`
}

// readTrace reads a fault log of a fleet of the given size. Servers that never
// failed are not in the log, but their time counts, so they are added.
func readTrace(path string, size int) (trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return trace{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	if info, err := file.Stat(); err == nil && info.Size() > maxTraceBytes {
		return trace{}, fmt.Errorf("%s is %d bytes, want at most %d", path, info.Size(), maxTraceBytes)
	}
	text := transform.NewReader(io.LimitReader(file, maxTraceBytes), unicode.BOMOverride(transform.Nop))
	var events []event
	if err := json.NewDecoder(text).Decode(&events); err != nil {
		return trace{}, fmt.Errorf("%s is not a JSON list of events: %w", path, err)
	}
	t, err := pair(events)
	if err != nil {
		return trace{}, fmt.Errorf("%s: %w", path, err)
	}
	if len(t.servers) > size {
		return trace{}, fmt.Errorf("%s names %d servers, but -servers is %d", path, len(t.servers), size)
	}
	t.servers = append(t.servers, make([][]reliability.Outage, size-len(t.servers))...)
	return t, nil
}

// pair turns events into outages. A server is down while any fault is open.
func pair(events []event) (trace, error) {
	if len(events) == 0 {
		return trace{}, errors.New("no events")
	}
	for i, e := range events {
		if e.Server == "" || e.Day == nil || *e.Day < 0 || e.Type != "fault_start" && e.Type != "fault_end" {
			return trace{}, fmt.Errorf("event %d: want a node_id, an event_time of at least 0, and an event_type of fault_start or fault_end", i+1)
		}
	}
	// Starts come before ends at the same time, for faults of no length.
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(*a.Day, *b.Day), cmp.Compare(b.Type, a.Type)) })

	outages, open := map[string][]reliability.Outage{}, map[string]int{}
	for _, e := range events {
		list := outages[e.Server]
		switch {
		case e.Type == "fault_start":
			if open[e.Server]++; open[e.Server] == 1 {
				outages[e.Server] = append(list, reliability.Outage{Start: *e.Day, End: math.Inf(1)})
			}
		case open[e.Server] == 0:
			return trace{}, fmt.Errorf("server %q ends a fault on day %v that never started", e.Server, *e.Day)
		default:
			if open[e.Server]--; open[e.Server] == 0 {
				list[len(list)-1].End = *e.Day
			}
		}
	}
	t := trace{days: *events[len(events)-1].Day}
	for _, name := range slices.Sorted(maps.Keys(outages)) {
		t.servers = append(t.servers, outages[name])
	}
	return t, nil
}

// synthesize returns a year of a fleet that obeys the model. Its servers differ,
// failing once in 100 days on average, and a repair takes 2 days on average.
func synthesize(size int) trace {
	rng := rand.New(rand.NewPCG(1, 1))
	t := trace{servers: make([][]reliability.Outage, size), days: 365}
	for i := range t.servers {
		rate := distuv.Gamma{Alpha: 1, Beta: 100, Src: rng}.Rand()
		for start := rng.ExpFloat64() / rate; start < t.days; {
			end := start + 2*rng.ExpFloat64()
			t.servers[i] = append(t.servers[i], reliability.Outage{Start: start, End: end})
			start = end + rng.ExpFloat64()/rate
		}
	}
	return t
}
