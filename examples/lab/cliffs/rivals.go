package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
)

// plainAnnealing has the encoding's moves and the planner's warm starts, and no local search.
type plainAnnealing struct{}

func (plainAnnealing) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	p.NewLocalSearch = nil
	p.Repair = nil
	return sa.Solver{}.Solve(ctx, p, o)
}

func anneal(ctx context.Context, p workflow.Problem, options metasched.Options) (float64, error) {
	plan, err := workflow.Solve(ctx, p, plainAnnealing{}, options)
	return plan.Objective, err
}

// cpSAT runs a command that reads a problem as JSON, and writes a plan, or null.
func cpSAT(words []string) func(context.Context, workflow.Problem, metasched.Options) (float64, error) {
	return func(ctx context.Context, p workflow.Problem, options metasched.Options) (float64, error) {
		input, err := json.Marshal(p) //nolint:staticcheck // its funcs are nil, and so left out
		if err != nil {
			return 0, err
		}
		limits := []string{strconv.FormatFloat(options.Time.Seconds(), 'f', -1, 64), strconv.Itoa(options.Workers)}
		command := exec.CommandContext(ctx, words[0], slices.Concat(words[1:], limits)...)
		command.Stdin = bytes.NewReader(input)
		command.Stderr = os.Stderr
		output, err := command.Output()
		if err != nil {
			return 0, err
		}
		var found *struct {
			Assignment []int
			Start      []time.Duration
		}
		if err := json.Unmarshal(output, &found); err != nil || found == nil {
			return math.Inf(1), err
		}
		plan, err := workflow.Evaluate(ctx, p, found.Assignment, nil, found.Start)
		return plan.Objective, err
	}
}
