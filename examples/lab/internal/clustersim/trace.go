package clustersim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// The limits of a trace, which bound the time and memory of its replay.
const (
	maxSubmit     = 366 * 24 * 60 * 60
	maxTraceBytes = 1e15
	maxTraceJobs  = 1_000_000
)

// ReadTrace reads jobs in the format of the SWIM project: a line for each, with its
// name, its submit time and the gap before it in seconds, and its input, shuffle and
// output in bytes.
//
// A trace does not name programs. A job that shuffles at least half its input counts
// as sorting, another that writes more than it reads as crawling, and the rest as
// CPU-intensive.
func ReadTrace(r io.Reader) ([]Job, error) {
	var jobs []Job
	var total int64
	lines := bufio.NewScanner(r)
	for line := 1; lines.Scan(); line++ {
		fields := strings.Fields(lines.Text())
		if len(fields) == 0 {
			continue
		}
		job, err := parseJob(fields)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		if total += job.Input + job.Shuffle + job.Output; total > maxTraceBytes || len(jobs) == maxTraceJobs {
			return nil, fmt.Errorf("line %d: the trace is too large, want at most %d jobs and %g bytes of data", line, maxTraceJobs, maxTraceBytes)
		}
		jobs = append(jobs, job)
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, errors.New("the trace has no jobs")
	}
	return jobs, nil
}

func parseJob(fields []string) (Job, error) {
	columns := [...]struct {
		name string
		most int64
	}{{"submit time", maxSubmit}, {"gap", maxSubmit}, {"input", maxTraceBytes}, {"shuffle", maxTraceBytes}, {"output", maxTraceBytes}}
	if len(fields) != 1+len(columns) {
		return Job{}, fmt.Errorf("it has %d fields, want %d", len(fields), 1+len(columns))
	}
	var values [len(columns)]int64
	for k, column := range columns {
		value, err := strconv.ParseInt(fields[k+1], 10, 64)
		if err != nil || value < 0 || value > column.most {
			return Job{}, fmt.Errorf("the %s is %q, want a whole number from 0 to %d", column.name, fields[k+1], column.most)
		}
		values[k] = value
	}
	job := Job{Submit: time.Duration(values[0]) * time.Second, Input: values[2], Shuffle: values[3], Output: values[4]}
	switch types := PaperTypes(); {
	case job.Shuffle > 0 && 2*job.Shuffle >= job.Input:
		job.Type = types[0]
	case job.Output > job.Input:
		job.Type = types[1]
	default:
		job.Type = types[2]
	}
	return job, nil
}
