package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

const (
	highsName = "highs"

	// mostVariables keeps a model, and the memory of HiGHS, within a few gigabytes.
	mostVariables = 2_000_000
)

// solveWithHighs runs the highs program. Its clock covers the process, but neither
// the writing of the model nor the scoring of the answer. A problem that is too large
// gets no schedule.
func solveWithHighs(ctx context.Context, p schedule.Problem, options metasched.Options) (answer, error) {
	if len(p.Tasks) > mostVariables/len(p.Nodes) {
		return answer{makespan: math.Inf(1)}, nil
	}
	folder, err := os.MkdirTemp("", "highs")
	if err != nil {
		return answer{}, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a leftover file spoils no measurement
	model := newMIP(p)
	if err := errors.Join(
		os.WriteFile(filepath.Join(folder, "model.lp"), model.text(), 0o666),
		os.WriteFile(filepath.Join(folder, "options.txt"), highsOptions(options), 0o666),
	); err != nil {
		return answer{}, err
	}

	command := exec.CommandContext(ctx, highsName, "--options_file", "options.txt", "--solution_file", "solution.txt", "model.lp")
	command.Dir = folder
	began := time.Now()
	log, runErr := command.CombinedOutput()
	elapsed := time.Since(began)
	// The exit status also tells of mere warnings, so the solution is what counts.
	solution, err := os.ReadFile(filepath.Join(folder, "solution.txt"))
	if err != nil || ctx.Err() != nil {
		return answer{}, cmp.Or(ctx.Err(), fmt.Errorf("%w\n%s", cmp.Or(runErr, err), log))
	}
	a, err := model.readAnswer(ctx, string(solution), string(log))
	a.elapsed = elapsed
	return a, err
}

func highsOptions(options metasched.Options) []byte {
	parallel := "off"
	if options.Workers > 1 {
		parallel = "on" // threads alone leaves the tree search on one
	}
	return fmt.Appendf(nil, "time_limit=%v\nthreads=%d\nparallel=%s\nrandom_seed=%d\nmip_rel_gap=0\nmip_abs_gap=0\n",
		options.Time.Seconds(), options.Workers, parallel, options.Seed)
}

var dualBound = regexp.MustCompile(`(?m)^\s*Dual bound\s+(\S+)`)

// readAnswer takes the assignment from a solution file and the bound from the log.
// The makespan is that of schedule.Evaluate, which has no tolerances.
func (m mip) readAnswer(ctx context.Context, solution, log string) (answer, error) {
	lines := strings.Split(strings.ReplaceAll(solution, "\r", ""), "\n")
	optimal := slices.Contains(lines, "Optimal")
	if !optimal && !slices.Contains(lines, "Time limit reached") {
		return answer{}, fmt.Errorf("ended with neither an optimum nor its time limit:\n%s", log)
	}
	a := answer{makespan: math.Inf(1)}
	if match := dualBound.FindStringSubmatch(log); match != nil {
		bound, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			return answer{}, fmt.Errorf("reading the dual bound: %w", err)
		}
		a.bound = max(bound*m.unit, 0)
	}
	if !slices.Contains(lines, "Feasible") {
		return a, nil
	}

	a.assignment = slices.Repeat([]int{-1}, len(m.Tasks))
	for _, line := range lines {
		if strings.HasPrefix(line, "# Rows") {
			break
		}
		var task, node uint
		var value float64
		_, err := fmt.Sscanf(line, variableFormat+" %g", &task, &node, &value)
		if err == nil && value > 0.5 && task < uint(len(m.Tasks)) {
			a.assignment[task] = int(node)
		}
	}
	makespan, bound, err := verify(ctx, m.Problem, a.assignment)
	a.makespan, a.bound, a.optimal = makespan, max(a.bound, bound), optimal
	return a, err
}
