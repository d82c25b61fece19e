package main

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

func parseNumber(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// settingsFlags leaves a setting unset unless its flag is given, since some defaults follow from others.
func settingsFlags(flags *flag.FlagSet, s *loadmodel.Settings) {
	controller, _ := loadmodel.NewController(loadmodel.Settings{}) // the zero value is valid
	usual := controller.Settings()

	optional(flags, &s.Headroom, parseNumber, "headroom",
		"spare capacity, as a `multiple` of how much the work rises within -wake-timeout"+
			byDefault(fmt.Sprint(*usual.Headroom, ", or 0 with -high or -low")))
	positive(flags, &s.High, parseNumber, "high",
		"`load`, up to 1, at which nodes wake"+byDefault(usual.High))
	positive(flags, &s.Low, parseNumber, "low",
		"`load` at which nodes may sleep"+byDefault("7/8 of -high"))
	optional(flags, &s.CPUWeight, parseNumber, "cpu-weight",
		"`weight` of CPU against memory in the load"+byDefault(*usual.CPUWeight))
	positive(flags, &s.MinAwake, strconv.Atoi, "min-awake",
		"smallest `number` of nodes to keep awake"+byDefault(usual.MinAwake))
	positive(flags, &s.MaxDraining, strconv.Atoi, "max-draining",
		"`number` of nodes that may drain at once"+byDefault(usual.MaxDraining))
	optional(flags, &s.DrainShare, parseNumber, "drain-share",
		"`share` of the nodes that may drain at once, if that is more"+
			byDefault(fmt.Sprint(*usual.DrainShare, ", or 0 with -max-draining")))
	optional(flags, &s.Patience, time.ParseDuration, "patience",
		"`time` for which a higher load is remembered, and keeps nodes awake"+byDefault(*usual.Patience))
	optional(flags, &s.Recurrence, time.ParseDuration, "recurrence",
		"longest `time` between recurring peaks for which nodes stay awake; 0 is none"+
			byDefault(*usual.Recurrence))
	optional(flags, &s.Burst, time.ParseDuration, "burst",
		"`time` for which a wake may be put off, if bursts have passed by themselves"+byDefault(*usual.Burst))
	optional(flags, &s.SleepCooldown, time.ParseDuration, "sleep-cooldown",
		"least `time` from a sleep to the next"+byDefault(*usual.SleepCooldown))
	optional(flags, &s.WakeCooldown, time.ParseDuration, "wake-cooldown",
		"least `time` from a wake, or the start, to a sleep"+byDefault(*usual.WakeCooldown))
	positive(flags, &s.DrainTimeout, time.ParseDuration, "drain-timeout",
		"`time` after which a node that still drains is recalled"+byDefault(usual.DrainTimeout))
	positive(flags, &s.WakeTimeout, time.ParseDuration, "wake-timeout",
		"`time` after which a waking node is not counted on"+byDefault(usual.WakeTimeout))
	list(flags, &s.Protected, "protect", "`nodes` that never sleep, with commas between")
}

func byDefault[T quantity | string](value T) string {
	return fmt.Sprintf(" (default %v)", value)
}

// fieldsAsFlags has the flag for each field that the library may refuse.
var fieldsAsFlags = strings.NewReplacer(
	"loadmodel: ", "",
	"Headroom is", "-headroom is",
	"High is", "-high is",
	"than High", "than -high",
	"Low is", "-low is",
	"CPUWeight is", "-cpu-weight is",
	"Patience is", "-patience is",
	"SleepCooldown is", "-sleep-cooldown is",
	"WakeCooldown is", "-wake-cooldown is",
	"DrainShare is", "-drain-share is",
	"Recurrence is", "-recurrence is",
	"Burst is", "-burst is",
	"Partitions has", "-partition has",
	"Grace is", "-grace is",
	"ExcludeFile is", "-exclude-file is",
)
