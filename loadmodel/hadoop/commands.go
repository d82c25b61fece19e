package hadoop

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel/internal/command"
)

// maxOutput is several times HDFS's report on 10,000 DataNodes.
const maxOutput = 64 << 20

func (a *Actuator) run(ctx context.Context, program []string, args ...string) (string, error) {
	argv := slices.Concat(program, args)
	text, err := command.Output(ctx, a.config.Timeout, maxOutput, argv)
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return text, nil
}

func (a *Actuator) yarnStates(ctx context.Context) (map[string]string, error) {
	text, err := a.run(ctx, a.config.YARN, "node", "-list", "-all")
	if err != nil {
		return nil, err
	}
	return parseNodeList(text)
}

// refreshYARN is always graceful, even for a wake: a plain refresh would at once
// decommission every node that is draining. Without the seconds it never returns.
func (a *Actuator) refreshYARN(ctx context.Context) error {
	seconds := int((a.config.Grace + time.Second - 1) / time.Second)
	_, err := a.run(ctx, a.config.YARN, "rmadmin", "-refreshNodes", "-g", strconv.Itoa(seconds), "-server")
	return err
}

// refreshHDFS copies our entries to HDFS's file and has the NameNodes read it.
func (a *Actuator) refreshHDFS(ctx context.Context, ours []entry) error {
	power := a.config.Power
	if power == nil {
		return nil
	}
	if err := editExcludes(power.HDFSExcludeFile, func(x *excludes) { x.ours = ours }); err != nil {
		return err
	}
	_, err := a.run(ctx, power.HDFS, "dfsadmin", "-refreshNodes")
	return err
}

func (a *Actuator) releasedByHDFS(ctx context.Context) (map[string]bool, error) {
	text, err := a.run(ctx, a.config.Power.HDFS, "dfsadmin", "-report")
	if err != nil {
		return nil, err
	}
	return parseReport(text)
}

// startDaemons asks the host itself whether its DataNode runs: for minutes after
// a power cut, the NameNode still reports it as live.
func (a *Actuator) startDaemons(ctx context.Context, host string) error {
	script := command.Quote(a.config.YARN) + " --daemon start nodemanager"
	if power := a.config.Power; power != nil {
		script = fmt.Sprintf("{ %s --daemon status datanode || %[1]s --daemon start datanode; } && %s", command.Quote(power.HDFS), script)
	}
	argv, err := command.SSH(a.config.SSH, host, script)
	if err == nil {
		_, err = command.Output(ctx, a.config.Timeout, maxOutput, argv)
	}
	if err != nil {
		return fmt.Errorf("starting the daemons of %s: %w", host, err)
	}
	return nil
}

func (a *Actuator) switchPower(ctx context.Context, name string, hook func(context.Context, string) error, host string) error {
	ctx, cancel := context.WithTimeout(ctx, a.config.Timeout)
	defer cancel()
	if err := hook(ctx, host); err != nil {
		return fmt.Errorf("switching %s %s: %w", host, name, err)
	}
	return nil
}
