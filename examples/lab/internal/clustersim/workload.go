package clustersim

import (
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

// A JobType is a program.
type JobType struct {
	Name string

	// Mix holds the shares, which sum to 1, of a typical worker's time that go to CPU,
	// disk and network. A master gets them as the job's weights.
	Mix dispatch.Hardware

	// Rate is the bytes that a task handles in a second on a typical worker.
	Rate float64

	// Shuffle and Output are the bytes that a generated job passes to its reduces and
	// writes, for each byte of input.
	Shuffle, Output float64
}

// PaperTypes returns the three programs of the MAG paper. Its table of their needs is
// lost, so the figures are ours.
func PaperTypes() [3]JobType {
	return [...]JobType{
		{Name: "DataSorting", Mix: dispatch.Hardware{CPU: 0.2, Disk: 0.6, Bandwidth: 0.2}, Rate: 20e6, Shuffle: 1, Output: 1},
		{Name: "WebCrawl", Mix: dispatch.Hardware{CPU: 0.2, Disk: 0.1, Bandwidth: 0.7}, Rate: 10e6, Shuffle: 0.2, Output: 0.1},
		{
			Name: "CPUIntensive", Mix: dispatch.Hardware{CPU: 0.9, Disk: 0.05, Bandwidth: 0.05},
			Rate: 5e6, Shuffle: 0.01, Output: 0.01,
		},
	}
}

// A Job is a map stage and, if it shuffles anything, a reduce stage that follows it.
type Job struct {
	Type                   JobType
	Submit                 time.Duration
	Input, Shuffle, Output int64 // bytes
}

// PaperJobs returns jobs of the paper's three types in turn, with inputs log-uniform
// from 1 to 64 GB. They arrive as a Poisson process with the given mean gap.
func PaperJobs(seed uint64, count int, gap time.Duration) []Job {
	rng, types := stream(seed, forJobs, 0), PaperTypes()
	jobs := make([]Job, count)
	var submit time.Duration
	for i := range jobs {
		t, input := types[i%len(types)], logUniform(rng, 1e9, 64e9)
		jobs[i] = Job{Type: t, Submit: submit, Input: int64(input), Shuffle: int64(input * t.Shuffle), Output: int64(input * t.Output)}
		submit += seconds(rng.ExpFloat64() * gap.Seconds())
	}
	return jobs
}

const (
	mapBytes    = 256 << 20 // what one map handles, at most
	reduceBytes = 1 << 30
	startup     = 2.0 // the seconds of work in a task that handles nothing
)

// split returns the number of tasks in a stage of j, and the bytes that each handles
// and reads. The last stage writes the output.
func (j *Job) split(pool string) (tasks int, handled, read int64) {
	read, handled, most := j.Input, j.Input, int64(mapBytes)
	if pool == ReducePool {
		read, handled, most = j.Shuffle, j.Shuffle+j.Output, reduceBytes
	} else if j.Shuffle == 0 {
		handled += j.Output
	}
	count := max((handled+most-1)/most, 1)
	return int(count), handled / count, read / count
}
