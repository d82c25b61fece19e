package slurm

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/command"
)

// maxOutput is room for about a million waiting jobs.
const maxOutput = 512 << 20

// commandRunner runs the commands on the PATH, with the given slurm.conf unless that is "".
func commandRunner(file string, timeout time.Duration) runner {
	return func(ctx context.Context, argv ...string) (string, error) {
		words := []string{"env"}
		for _, variable := range os.Environ() {
			name, _, _ := strings.Cut(variable, "=")
			if changesOutput(name) {
				words = append(words, "-u", name)
			}
		}
		// Times come as Unix seconds, and the task lists of arrays in full.
		words = append(words, "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0")
		if file != "" {
			words = append(words, "SLURM_CONF="+file)
		}
		out, err := command.Output(ctx, timeout, maxOutput, append(words, argv...))
		if err != nil {
			return "", fmt.Errorf("%s: %w", argv[0], err)
		}
		return out, nil
	}
}

// changesOutput reports whether an environment variable filters or reshapes what the commands print.
func changesOutput(variable string) bool {
	prefix, _, _ := strings.Cut(variable, "_")
	return slices.Contains([]string{"SINFO", "SQUEUE", "SCONTROL"}, prefix) ||
		slices.Contains([]string{"SLURM_CLUSTERS", "SLURM_JSON", "SLURM_YAML"}, variable)
}

// show runs "scontrol show", with hidden partitions and without the other clusters of a federation.
func (run runner) show(ctx context.Context, what string) (string, error) {
	return run(ctx, "scontrol", "--all", "--local", "--oneliner", "show", what)
}

// maxArgument is a quarter of the longest argument that Linux passes to a program.
const maxArgument = 32 << 10

// joinInBatches joins names with commas, into as few arguments as will hold them.
func joinInBatches(names []string) []string {
	var batches []string
	for len(names) > 0 {
		count := 1
		size := len(names[0])
		for count < len(names) && size+1+len(names[count]) <= maxArgument {
			size += 1 + len(names[count])
			count++
		}
		batches = append(batches, strings.Join(names[:count], ","))
		names = names[count:]
	}
	return batches
}
