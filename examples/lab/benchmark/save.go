package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/metasched/metasched/schedule"
)

// saveSchedule verifies a schedule and writes it to a file in folder. The makespan is
// in the file's name, so a later run never replaces a schedule with a worse one.
func saveSchedule(ctx context.Context, folder string, in instance, p schedule.Problem, a answer, origin string) error {
	makespan, _, err := verify(ctx, p, a.assignment)
	if err != nil {
		return err
	}
	if makespan != a.makespan {
		return fmt.Errorf("the makespan is given as %v, but schedule.Evaluate finds %v", a.makespan, makespan)
	}
	text := fmt.Appendf(nil, "# instance %q\n# makespan %.6f, best known before %.3f\n# %s\n# the node of each task, from 0:\n",
		in.name, makespan, in.bestKnown, origin)
	text = fmt.Appendln(text, strings.Trim(fmt.Sprint(a.assignment), "[]"))
	name := fmt.Sprintf("%s-%.3f.txt", strings.ReplaceAll(in.name, "/", "-"), makespan)
	return os.WriteFile(filepath.Join(folder, name), text, 0o666)
}
