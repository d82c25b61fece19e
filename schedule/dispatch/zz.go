package dispatch

import (
	"math"
	"os"
)

var zz = os.Getenv("ZZ")

func xrank(work float64, jobs int) float64 {
	q := func(x, base float64) float64 { return math.Pow(base, math.Round(math.Log(x)/math.Log(base))) }
	switch zz {
	case "total":
		return work
	case "mean":
		return work / float64(max(jobs, 1))
	case "total4":
		return q(work, 4)
	case "total2":
		return q(work, 2)
	case "mean2":
		return q(work/float64(max(jobs, 1)), 2)
	case "zero":
		return 0
	}
	return q(work/float64(max(jobs, 1)), 4)
}
