package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// A client runs Hadoop's commands and the power hooks, and remembers the answers that are costly to get: each
// command starts a Java process.
type client struct {
	config Config

	// Tests replace these.
	output    func(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error)
	now       func() time.Time
	localHost func() (name string, addresses []netip.Addr, err error)
	resolver  resolver

	nodeManagers cached[nodeManagers]
	yarnSettings cached[settings]
	nameservices cached[[]nameservice]
	hdfs         cached[hdfsView]
	layout       cached[layout]
	replication  replicationProgress
	// hostAddresses has what each host that was asked has given as its own addresses.
	hostAddresses map[string][]netip.Addr
}

// How long answers serve, where no act depends on them.
const (
	nodeListLife = 5 * time.Second
	reportLife   = time.Minute
	settingsLife = 10 * time.Minute
	failureLife  = time.Minute
)

// cached is the last answer to a question.
type cached[T nodeManagers | settings | []nameservice | hdfsView | layout] struct {
	value T
	err   error
	at    time.Time
}

// get asks again unless the last answer is younger than life.
func (c *cached[T]) get(now func() time.Time, life time.Duration, ask func() (T, error)) (T, error) {
	if c.err != nil {
		life = min(life, failureLife)
	}
	if now().Sub(c.at) >= life {
		c.value, c.err = ask()
		c.at = now()
	}
	return c.value, c.err
}

func (c *cached[T]) forget() { c.at = time.Time{} }

// maxOutput is several times HDFS's report on 10,000 DataNodes.
const maxOutput = 64 << 20

func (c *client) run(ctx context.Context, program []string, args ...string) (string, error) {
	argv := slices.Concat(program, args)
	text, err := c.output(ctx, c.config.Timeout, maxOutput, argv)
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return text, nil
}

func (c *client) runOn(ctx context.Context, host, script string) (string, error) {
	argv, err := remote.SSH(c.config.SSH, host, script)
	if err != nil {
		return "", err
	}
	return c.output(ctx, c.config.Timeout, maxOutput, argv)
}

// failedWith reports whether a command failed with the given words. Hadoop's exit statuses do not tell one failure
// from another.
func failedWith(err error, words string) bool {
	return err != nil && strings.Contains(err.Error(), words)
}

// refreshYARN is always graceful, even for a wake: a plain refresh would at once decommission every listed node.
// The limit replaces the limit of every drain under way, and counts from that drain's start.
func (c *client) refreshYARN(ctx context.Context) error {
	limit := cmp.Or(c.config.Grace, maxGrace)
	seconds := int((limit + time.Second - 1) / time.Second)
	_, err := c.run(ctx, c.config.YARN, "rmadmin", "-refreshNodes", "-g", strconv.Itoa(seconds), "-server")
	return err
}

// startDaemon does not ask first whether the daemon runs: since Hadoop 3.4.0, "--daemon status" succeeds either way.
func (c *client) startDaemon(ctx context.Context, host string, program []string, daemon string) error {
	_, err := c.runOn(ctx, host, command.Quote(program)+" --daemon start "+daemon)
	if err != nil && !failedWith(err, daemon+" is running as process") {
		return fmt.Errorf("starting the %s of %s: %w", daemon, host, err)
	}
	return nil
}

func (c *client) switchPower(ctx context.Context, host string, on bool) error {
	hook, direction := c.config.Power.Off, "off"
	if on {
		hook, direction = c.config.Power.On, "on"
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	err := ctx.Err()
	if err == nil {
		err = hook(ctx, host)
	}
	if err != nil {
		return fmt.Errorf("switching %s %s: %w", host, direction, err)
	}
	return nil
}
