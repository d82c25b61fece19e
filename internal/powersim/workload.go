package powersim

import (
	"math"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// Workload is a demand that varies in time.
type Workload struct {
	Duration time.Duration
	// Demand is the share of the whole cluster's processors and memory that is
	// wanted at a time from 0 up to Duration. Memory goes where the work goes.
	Demand func(at time.Duration) loadmodel.Usage
}

// even asks for as much memory as processor time, so that the load equals the
// share whatever the controller's CPUWeight.
func even(share float64) loadmodel.Usage { return loadmodel.Usage{CPU: share, Memory: share} }

// Constant asks for the same share of the cluster throughout.
func Constant(share float64, duration time.Duration) Workload {
	return Workload{duration, func(time.Duration) loadmodel.Usage { return even(share) }}
}

// Series holds each share for an interval, and then jumps to the next.
func Series(shares []float64, interval time.Duration) Workload {
	return Workload{
		Duration: time.Duration(len(shares)) * interval,
		Demand:   func(at time.Duration) loadmodel.Usage { return even(shares[at/interval]) },
	}
}

// Day is an invented day from midnight: a wave from 15% at 03:00 to 65% at
// 15:00, and a batch job that adds 25% from 01:00 to 02:00.
func Day() Workload {
	return Workload{24 * time.Hour, func(at time.Duration) loadmodel.Usage {
		hour := at.Hours()
		share := 0.4 - 0.25*math.Cos(2*math.Pi*(hour-3)/24)
		if hour >= 1 && hour < 2 {
			share += 0.25
		}
		return even(share)
	}}
}

// phase is a part of a job.
type phase struct {
	perGigabyte time.Duration
	cpu, memory float64
}

// WordCount is an invented job in the shape of its namesake: a long map phase
// bound by the processors, and a light shuffle and reduce.
func WordCount(gigabytes float64) Workload {
	return job(gigabytes, []phase{
		{4 * time.Minute, 0.6, 0.35},
		{time.Minute, 0.25, 0.25},
		{time.Minute, 0.15, 0.15},
	})
}

// TeraSort is an invented job in the shape of its namesake: a short map phase,
// a long shuffle bound by memory and the network, and a heavy reduce.
func TeraSort(gigabytes float64) Workload {
	return job(gigabytes, []phase{
		{2 * time.Minute, 0.5, 0.5},
		{4 * time.Minute, 0.2, 0.4},
		{2 * time.Minute, 0.4, 0.5},
	})
}

func job(gigabytes float64, phases []phase) Workload {
	var total time.Duration
	ends := make([]time.Duration, len(phases))
	for i, p := range phases {
		total += time.Duration(gigabytes * float64(p.perGigabyte))
		ends[i] = total
	}
	return Workload{total, func(at time.Duration) loadmodel.Usage {
		i := 0
		for at >= ends[i] {
			i++
		}
		return loadmodel.Usage{CPU: phases[i].cpu, Memory: phases[i].memory}
	}}
}
