package procload

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/metasched/metasched/loadmodel"
)

// reading is one look at a host's /proc.
type reading struct {
	busy, idle float64 // clock ticks since boot, over all processors
	boot       string  // changes at a reboot
	memory     float64 // the share in use
}

// The columns of the cpu line. Guest time follows them, and is already inside the first two.
const (
	user = iota
	nice
	system
	idle
	iowait
	irq
	softirq
	steal
	cpuColumns
)

var bootID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\s*$`)

// parse reads the text of the files, one after the other. It skips the lines
// it does not need, which include whatever a login script prints.
func parse(text string) (reading, error) {
	lines := map[string][]string{}
	var id string
	for line := range strings.Lines(text) {
		key, rest, _ := strings.Cut(line, " ")
		switch key {
		case "cpu", "btime", "MemTotal:", "MemAvailable:", "MemFree:", "Buffers:", "Cached:":
			lines[strings.TrimSuffix(key, ":")] = strings.Fields(rest)
		default:
			if bootID.MatchString(line) {
				id = strings.TrimSpace(line)
			}
		}
	}
	ticks, cpuErr := numbers(lines, "cpu", cpuColumns)
	total, totalErr := sumOf(lines, "MemTotal")
	available, availableErr := availableMemory(lines)
	if err := cmp.Or(cpuErr, totalErr, availableErr); err != nil {
		return reading{}, err
	}
	if total == 0 {
		return reading{}, errors.New("MemTotal in /proc is 0")
	}
	return reading{
		busy:   ticks[user] + ticks[nice] + ticks[system] + ticks[irq] + ticks[softirq] + ticks[steal],
		idle:   ticks[idle] + ticks[iowait],
		boot:   cmp.Or(id, strings.Join(lines["btime"], " ")), // btime also moves when the clock is set
		memory: max(0, 1-available/total),
	}, nil
}

// availableMemory falls back on an estimate, since Linux before 3.14 has no MemAvailable.
func availableMemory(lines map[string][]string) (float64, error) {
	if _, found := lines["MemAvailable"]; found {
		return sumOf(lines, "MemAvailable")
	}
	estimate, err := sumOf(lines, "MemFree", "Buffers", "Cached")
	if err != nil {
		return 0, fmt.Errorf("there is no MemAvailable line, and %w", err)
	}
	return estimate, nil
}

// sumOf adds up the first value of each of some lines.
func sumOf(lines map[string][]string, keys ...string) (float64, error) {
	sum := 0.0
	for _, key := range keys {
		values, err := numbers(lines, key, 1)
		if err != nil {
			return 0, err
		}
		sum += values[0]
	}
	return sum, nil
}

// numbers returns the first count values of a line.
func numbers(lines map[string][]string, key string, count int) ([]float64, error) {
	fields, found := lines[key]
	if !found {
		return nil, fmt.Errorf("/proc has no %s line", key)
	}
	if len(fields) < count {
		return nil, fmt.Errorf("the %s line of /proc has %d values, want at least %d", key, len(fields), count)
	}
	values := make([]float64, count)
	for i := range values {
		n, err := strconv.ParseUint(fields[i], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the %s line of /proc holds %.40q, want a whole number", key, fields[i])
		}
		values[i] = float64(n)
	}
	return values, nil
}

// since returns the usage between an earlier reading and r. There is none
// across a reboot, if no time has passed, or if a count has gone down, as the
// kernel's iowait and idle can.
func (r reading) since(earlier reading) (loadmodel.Usage, bool) {
	busyTicks := r.busy - earlier.busy
	idleTicks := r.idle - earlier.idle
	rebooted := r.boot != earlier.boot
	wentDown := busyTicks < 0 || idleTicks < 0
	if rebooted || wentDown || busyTicks+idleTicks == 0 {
		return loadmodel.Usage{}, false
	}
	return loadmodel.Usage{CPU: busyTicks / (busyTicks + idleTicks), Memory: r.memory}, true
}
