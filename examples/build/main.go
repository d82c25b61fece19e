// Build compiles Go packages, each with a command of its own and after those that it imports. It shows
// [workflow.Run], and [workflow.Simulate] for a forecast.
//
//	go run ./examples/build                  # package workflow, and what it imports of this module
//	go run ./examples/build -workers 4 ./... # the whole module
//
// The estimates are crude, as yours will be: they go by the number of files, and know nothing of the build cache. The
// run learns how wrong they are as it goes. Press Ctrl-C to see it stop cleanly.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

func main() {
	workers := flag.Int("workers", 2, "commands that run at once")
	flag.Parse()
	patterns := flag.Args()
	if len(patterns) == 0 {
		patterns = []string{"./schedule/workflow"}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := build(ctx, ".", patterns, *workers, log.New(os.Stdout, "", 0))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func build(ctx context.Context, dir string, patterns []string, workers int, out *log.Logger) error {
	// 1. Describe the work, just as for Solve. Here there is one machine, with a slot for each worker.
	tasks, err := listTasks(ctx, dir, patterns)
	if err != nil {
		return err
	}
	problem := workflow.Problem{Tasks: tasks, Nodes: []workflow.Node{{Name: "local", Slots: workers}}}

	// 2. Ask what to expect if the estimates are off by some 50%. The tasks are short, so little planning is enough.
	options := workflow.RunOptions{Effort: 0.1}
	forecast, err := workflow.Simulate(ctx, problem, workflow.Simulation{Noise: 0.5, Runs: 100}, options)
	if err != nil {
		return err
	}
	out.Printf("%d packages should take %v, and at most %v in 95%% of runs\n", len(tasks),
		forecast.Median.Round(time.Millisecond), forecast.P95.Round(time.Millisecond))

	// 3. Say how to do one job. Run calls this from several goroutines, and the context stops the command.
	compile := func(ctx context.Context, job workflow.Job) error {
		name := tasks[job.Task].Name
		out.Printf("worker %d: %s", job.Slot, name)
		output, err := goCommand(ctx, dir, "build", "-o", os.DevNull, "--", name).CombinedOutput()

		// The compiler would refuse the same code again, so that error is permanent. Any other, such as a command that
		// was killed for want of memory, is retried.
		exit, hasStatus := errors.AsType[*exec.ExitError](err)
		if hasStatus && exit.Exited() {
			return fmt.Errorf("%w\n%s", workflow.ErrPermanent, output)
		}
		return err
	}

	// 4. Run it. If a package fails, those that import it are skipped and the others are still built. So there is a
	// plan of what has happened even with an error.
	happened, err := workflow.Run(ctx, problem, compile, options)
	built := len(happened.Start) - len(happened.Unplaced)
	out.Printf("\nbuilt %d of %d in %v, held up by:", built, len(tasks), happened.Makespan.Round(time.Millisecond))
	for _, i := range happened.CriticalPath {
		took := happened.Finish[i] - happened.Start[i]
		out.Printf("%8v %s", took.Round(time.Millisecond), tasks[i].Name)
	}
	return err
}

// listTasks returns a task for each package of the main module that the patterns name or import.
func listTasks(ctx context.Context, dir string, patterns []string) ([]workflow.Task, error) {
	args := slices.Concat([]string{"list", "-deps", "-json=ImportPath,GoFiles,Imports,Module", "--"}, patterns)
	list := goCommand(ctx, dir, args...)
	list.Stderr = os.Stderr
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}

	var tasks []workflow.Task
	listed := map[string]bool{} // go list puts each package after its imports
	decoder := json.NewDecoder(bytes.NewReader(output))
	for decoder.More() {
		var pkg struct {
			ImportPath       string
			GoFiles, Imports []string
			Module           struct{ Main bool }
		}
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		if !pkg.Module.Main || len(pkg.GoFiles) == 0 {
			continue
		}

		estimate := 100*time.Millisecond + time.Duration(len(pkg.GoFiles))*20*time.Millisecond
		task := workflow.Task{Name: pkg.ImportPath, Duration: estimate}
		for _, imported := range pkg.Imports {
			if listed[imported] {
				task.After = append(task.After, workflow.Dependency{Task: imported})
			}
		}
		tasks = append(tasks, task)
		listed[task.Name] = true
	}
	return tasks, nil
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	return command
}
