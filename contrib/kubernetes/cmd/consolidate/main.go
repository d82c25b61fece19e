// Consolidate prints which evictions would free which nodes of a Kubernetes cluster. It changes nothing.
//
//	consolidate [-kubeconfig FILE] [-moves 20] [-time 2s] [-price-label KEY] [-json]
//
// A node's price is the value of the label -price-label, or else its cores, plus an eighth of its GiB, plus 20 for each
// GPU. The JSON has cordon, waves, freed, takenIntoUse, priceBefore and priceAfter. Its waiting lists the pods that fit
// nowhere even now, blocked has a pod that may not be evicted for each node that one keeps in use, and outOfTime says
// whether a longer search might free more.
//
// Waiting pods keep their room, on the assumption that their volumes can be had on any node. The planned moves make no
// preference worse, but the scheduler may choose other nodes.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/contrib/kubernetes/internal/consolidate"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "consolidate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var options consolidate.Options
	flags := flag.NewFlagSet("consolidate", flag.ContinueOnError)
	kubeconfig := flags.String("kubeconfig", "", "`file` that names the cluster; by default that of kubectl")
	flags.IntVar(&options.MaxMoves, "moves", 20, "most pods to move")
	flags.DurationVar(&options.Time, "time", 2*time.Second, "most time for the search")
	priceLabel := flags.String("price-label", "", "`key` of the label with each node's price; by default its size")
	asJSON := flags.Bool("json", false, "print the plan as JSON")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 || options.MaxMoves < 0 || options.Time <= 0 {
		return errors.New("want only flags, with -moves at least 0 and -time above 0")
	}

	cluster, err := readCluster(ctx, *kubeconfig)
	if err != nil {
		return err
	}
	prices := labelPrices{key: *priceLabel}
	if prices.key != "" {
		options.Price = prices.of
	}
	plan, err := consolidate.Find(ctx, cluster, options)
	if err := errors.Join(prices.err, err); err != nil {
		return err
	}

	if *asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(plan)
	}
	_, err = io.WriteString(out, describe(plan, options.MaxMoves))
	return err
}

// labelPrices reads prices from a label. A node without one is an error, since its size would be in another unit.
type labelPrices struct {
	key string
	err error // the first
}

func (p *labelPrices) of(node *corev1.Node) float64 {
	text := node.Labels[p.key]
	price, err := strconv.ParseFloat(text, 64)
	if valid := err == nil && price >= 0 && price <= 1e30; !valid && p.err == nil {
		p.err = fmt.Errorf("the label %s of node %s is %q, want a price from 0 to 1e30", p.key, node.Name, text)
	}
	return price
}
