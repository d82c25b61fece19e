package hadoop

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// maxOutput is several times HDFS's report on 10,000 DataNodes.
const maxOutput = 64 << 20

func (a *Actuator) run(ctx context.Context, program []string, args ...string) (string, error) {
	argv := slices.Concat(program, args)
	text, err := a.output(ctx, a.config.Timeout, maxOutput, argv)
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return text, nil
}

// said reports whether a command failed with the given words. Hadoop's exit
// statuses do not tell one failure from another.
func said(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

func (a *Actuator) yarnStates(ctx context.Context) (map[string]string, error) {
	text, err := a.run(ctx, a.config.YARN, "node", "-list", "-all")
	if err != nil {
		return nil, err
	}
	return parseNodeList(text)
}

// refreshYARN is always graceful, even for a wake: a plain refresh would at once
// decommission every node that is draining. The limit replaces that of every drain
// under way, and counts from that drain's start.
func (a *Actuator) refreshYARN(ctx context.Context, limit time.Duration) error {
	seconds := int((limit + time.Second - 1) / time.Second)
	_, err := a.run(ctx, a.config.YARN, "rmadmin", "-refreshNodes", "-g", strconv.Itoa(seconds), "-server")
	return err
}

// startDaemon does not ask first whether the daemon runs: since Hadoop 3.4.0,
// "--daemon status" succeeds either way.
func (a *Actuator) startDaemon(ctx context.Context, host string, program []string, daemon string) error {
	argv, err := remote.SSH(a.config.SSH, host, command.Quote(program)+" --daemon start "+daemon)
	if err == nil {
		_, err = a.output(ctx, a.config.Timeout, maxOutput, argv)
	}
	if err != nil && !said(err, daemon+" is running as process") {
		return fmt.Errorf("starting the %s of %s: %w", daemon, host, err)
	}
	return nil
}

func (a *Actuator) switchPower(ctx context.Context, name string, hook func(context.Context, string) error, host string) error {
	ctx, cancel := context.WithTimeout(ctx, a.config.Timeout)
	defer cancel()
	err := ctx.Err()
	if err == nil {
		err = hook(ctx, host)
	}
	if err != nil {
		return fmt.Errorf("switching %s %s: %w", host, name, err)
	}
	return nil
}
