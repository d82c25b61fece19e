package hadoop_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"time"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/hadoop"
)

// A whole controller, which needs a cluster to run. It only logs what it would
// do until DryRun is taken out.
func Example() {
	actuator, err := hadoop.New(hadoop.Config{ExcludeFile: "/etc/hadoop/conf/yarn.exclude"})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	log.Print(loadmodel.Loop{
		Source:   actuator, // or new(procload.Source), for what the machines really use
		Actuator: actuator,
		Settings: loadmodel.Settings{MinAwake: 3},
		DryRun:   true,
		Observe:  func(d loadmodel.Decision, err error) { log.Println(d, err) },
	}.Run(ctx))
}

func ExamplePower() {
	ipmi := func(verb string) func(context.Context, string) error {
		return func(ctx context.Context, host string) error {
			return exec.CommandContext(ctx, "ipmitool", "-I", "lanplus", "-H", "bmc-"+host, "-E", "power", verb).Run()
		}
	}
	_, err := hadoop.New(hadoop.Config{
		ExcludeFile: "/etc/hadoop/conf/yarn.exclude",
		Timeout:     time.Minute,
		Power: &hadoop.Power{
			HDFSExcludeFile: "/etc/hadoop/conf/dfs.exclude",
			Off:             ipmi("off"),
			On:              ipmi("on"),
		},
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleNew() {
	_, err := hadoop.New(hadoop.Config{ExcludeFile: "exclude.xml"})
	fmt.Println(err)
	// Output: hadoop: exclude file exclude.xml ends in .xml, want a plain list of hosts
}
