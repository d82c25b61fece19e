// Consolidate prints which moves of pods would free which nodes of a Kubernetes cluster. It changes nothing.
//
//	consolidate [-kubeconfig FILE] [-moves 20] [-time 2s]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientset "k8s.io/client-go/kubernetes"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/internal/connect"
	"github.com/metasched/metasched/schedule/place"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "consolidate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("consolidate", flag.ContinueOnError)
	kubeconfig := flags.String("kubeconfig", "", "`file` that names the cluster; by default that of kubectl")
	moves := flags.Int("moves", 20, "most pods to move")
	limit := flags.Duration("time", 2*time.Second, "most time for the search")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 || *moves < 0 || *limit <= 0 {
		return errors.New("want only flags, with -moves at least 0 and -time above 0")
	}
	server, err := connect.Load(*kubeconfig)
	if err != nil {
		return err
	}
	client, err := connect.Client(server)
	if err != nil {
		return err
	}
	cluster, err := list(ctx, client)
	if err != nil {
		return err
	}
	c := kubernetes.Convert(cluster, kubernetes.Options{MaxMoves: *moves})
	plan, err := place.Solve(ctx, c.Problem, nil, metasched.Options{Time: *limit, Workers: runtime.GOMAXPROCS(0)})
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, describe(c, plan))
	return err
}

func list(ctx context.Context, client clientset.Interface) (c kubernetes.Cluster, err error) {
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return c, err
	}
	pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return c, err
	}
	namespaces, err := client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	if err != nil {
		return c, err
	}
	for k := range nodes.Items {
		c.Nodes = append(c.Nodes, &nodes.Items[k])
	}
	for k := range pods.Items {
		c.Pods = append(c.Pods, &pods.Items[k])
	}
	for k := range namespaces.Items {
		c.Namespaces = append(c.Namespaces, &namespaces.Items[k])
	}
	return c, nil
}

// describe lists the moves in an order that overfills no node.
func describe(c kubernetes.Conversion, plan place.Plan) string {
	var text strings.Builder
	var freed []string
	for _, m := range plan.Moves {
		fmt.Fprintf(&text, "move %s from %s to %s", plan.TaskNames[m.Task], plan.NodeNames[m.From], plan.NodeNames[m.To])
		if metav1.GetControllerOfNoCopy(c.Pods[m.Task]) == nil {
			text.WriteString(" (no controller would create it again)")
		}
		if text.WriteString("\n"); !slices.Contains(freed, plan.NodeNames[m.From]) && !slices.Contains(plan.Assignment, m.From) {
			freed = append(freed, plan.NodeNames[m.From])
		}
	}
	if len(freed) == 0 {
		text.WriteString("found no moves that free a node\n")
	} else {
		fmt.Fprintf(&text, "this frees %s\n", strings.Join(freed, ", "))
	}
	fmt.Fprintf(&text, "moves: %d of at most %d; nodes in use: %d, with a lower bound of %.0f\n", len(plan.Moves), c.Problem.Objective.MaxMoves, plan.NodesUsed, plan.Bound)
	return text.String()
}
