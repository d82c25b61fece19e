// Kubescheduler is kube-scheduler with the plugin Metasched, which plans the waiting pods together and starts gangs
// whole. It takes kube-scheduler's flags, and needs a --config that enables the plugin. The folder deploy has two.
//
// A profile has to name the plugin in three places. Its only argument is the longest wait for a plan:
//
//	plugins:
//	  multiPoint: {enabled: [{name: Metasched}]}
//	  postFilter: {enabled: [{name: Metasched}]}
//	  bind: {enabled: [{name: Metasched}]}
//	pluginConfig: [{name: Metasched, args: {maxWait: 5s}}]
//
// A batch closes when no pod has arrived for 100 ms, or after a second. Its plan takes up to 20 ms plus 1 ms a pod, and
// 2 s at most. The log has an error for each batch without a plan, and with -v=2 a line for each plan. A pod without a
// plan leaves room only for daemon pods that already exist and have at least its priority.
//
// On SIGTERM, a gang that is being bound is finished first, for up to 50 s. Each member's node is stored as its
// nominated node, so that the next leader can finish after a crash. While the API server is down, bindings are repeated
// for five minutes.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/component-base/cli"
	"k8s.io/component-base/cli/globalflag"
	"k8s.io/component-base/compatibility"
	"k8s.io/component-base/logs"
	logsapi "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register"          // for --logging-format=json
	_ "k8s.io/component-base/metrics/prometheus/clientgo" // for the client's metrics
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/cmd/kube-scheduler/app"
	"k8s.io/kubernetes/cmd/kube-scheduler/app/options"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/metasched/metasched/contrib/kubescheduler/internal/plugin"
)

// drainTime is how long a scheduler that was told to stop goes on binding gangs. The manifests grant it 60 s.
const drainTime = 50 * time.Second

// The command is put together here because kube-scheduler's own exits as soon as it gets a signal.
func main() {
	opts := options.NewOptions()
	command := &cobra.Command{
		Use:               "kubescheduler --config FILE",
		Long:              "kube-scheduler with the plugin Metasched, which plans the waiting pods together.",
		Args:              cobra.NoArgs,
		PersistentPreRunE: func(*cobra.Command, []string) error { return opts.ComponentGlobalsRegistry.Set() },
		RunE:              func(*cobra.Command, []string) error { return run(opts) },
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		command.Version = cmp.Or(build.Main.Version, "(devel)")
	}
	command.Flags().Bool("version", false, "Print the version and quit") // in place of Kubernetes' own
	globalflag.AddGlobalFlags(opts.Flags.FlagSet("global"), command.Name(), logs.SkipLoggingConfigurationFlags())
	for _, flags := range opts.Flags.FlagSets {
		command.Flags().AddFlagSet(flags)
	}
	cobra.CheckErr(command.MarkFlagRequired("config"))
	os.Exit(cli.Run(command))
}

func run(opts *options.Options) error {
	features := opts.ComponentGlobalsRegistry.FeatureGateFor(compatibility.DefaultKubeComponent)
	if err := logsapi.ValidateAndApply(opts.Logs, features); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	var plugins []*plugin.Plugin // one for each profile that enables it
	newPlugin := func(ctx context.Context, args runtime.Object, handle framework.Handle) (framework.Plugin, error) {
		p, err := plugin.New(ctx, args, handle)
		plugins = append(plugins, p)
		return p, err
	}
	config, scheduler, err := app.Setup(ctx, opts, app.WithPlugin(plugin.Name, newPlugin))
	if err != nil {
		return err
	}
	if err := checkProfiles(plugins); err != nil {
		return err
	}

	stop := server.SetupSignalHandler()
	go func() {
		<-stop
		drain(ctx, plugins)
		cancel()
	}()
	err = app.Run(ctx, config, scheduler)
	if ctx.Err() != nil {
		return nil // Run reports an error even when it was asked to end
	}
	return err
}

func checkProfiles(plugins []*plugin.Plugin) error {
	if len(plugins) == 0 { // it would bind the members of a gang one by one
		return fmt.Errorf("no profile of the configuration enables the plugin %s", plugin.Name)
	}
	for _, p := range plugins {
		if err := p.CheckProfile(); err != nil {
			return err
		}
	}
	return nil
}

// drain lets the gangs that have begun to bind finish. The scheduler keeps its lease meanwhile.
func drain(ctx context.Context, plugins []*plugin.Plugin) {
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	for _, p := range plugins {
		if err := p.Drain(ctx); err != nil {
			klog.FromContext(ctx).Error(err, "Leaving a partly bound gang to the next leader")
		}
	}
}
