package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
)

//go:embed tpe.py
var tpeScript string

// readTPE returns no results if the file is missing.
func readTPE(path string) (results, error) {
	saved := results{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

// complete runs Optuna for the seeds that are missing, and saves the results to path after each study.
func (r results) complete(ctx context.Context, python, path string, problems []problem, seeds int) (err error) {
	var sampler *optuna
	for seed := range seeds {
		for _, p := range problems {
			if len(r[p.name]) > seed {
				continue
			}
			if sampler == nil {
				if sampler, err = startOptuna(ctx, python); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, sampler.close()) }()
			}
			found, err := sampler.search(p, uint64(seed))
			if err != nil {
				return fmt.Errorf("running Optuna on %s: %w", p.name, err)
			}
			r[p.name] = append(r[p.name], found)
			if err := r.save(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r results) save(path string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// An optuna is a process that runs tpe.py.
type optuna struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
}

func startOptuna(ctx context.Context, python string) (*optuna, error) {
	command := exec.CommandContext(ctx, python, "-c", tpeScript)
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	command.Stderr = os.Stderr
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &optuna{command: command, input: input, output: json.NewDecoder(output)}, command.Start()
}

func (o *optuna) search(p problem, seed uint64) (answers, error) {
	request := struct {
		Settings []setting
		Seed     uint64
		Trials   int
	}{p.settings, seed, mostTrials}
	if err := json.NewEncoder(o.input).Encode(request); err != nil {
		return answers{}, err
	}
	s := newStudy(p, seed)
	for range mostTrials {
		var values []float64
		if err := o.output.Decode(&values); err != nil {
			return answers{}, err
		}
		if _, err := fmt.Fprintln(o.input, s.try(values)); err != nil {
			return answers{}, err
		}
	}
	return s.answers, nil
}

func (o *optuna) close() error { return errors.Join(o.input.Close(), o.command.Wait()) }
