// Faultfit fits failure rates to the first half of a fault trace and scores
// them on the second half.
//
// Usage:
//
//	faultfit [-servers 400] [trace.json]
//
// The trace is a JSON list of events with a node_id, an event_time in days and
// an event_type of fault_start or fault_end, as in
// https://github.com/stepfun-ai/InfiniteHBD-Trace. Without one, faultfit uses a
// seeded synthetic fleet, which shows what a good fit looks like.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
)

const maxServers = 1_000_000

func main() {
	log.SetFlags(0)
	servers := flag.Int("servers", 400, "size of the fleet, including servers that never failed")
	flag.Parse()
	if err := run(os.Stdout, *servers, flag.Args()); err != nil {
		log.Fatal("faultfit: ", err)
	}
}

func run(w io.Writer, servers int, paths []string) error {
	switch {
	case servers < 1 || servers > maxServers:
		return fmt.Errorf("-servers is %d, want 1 to %d", servers, maxServers)
	case len(paths) > 1:
		return errors.New("usage: faultfit [-servers 400] [trace.json]")
	case len(paths) == 0:
		return report(w, synthesize(servers))
	}
	t, err := readTrace(paths[0], servers)
	if err != nil {
		return err
	}
	return report(w, t)
}
