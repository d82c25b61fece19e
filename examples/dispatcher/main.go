// Dispatcher is a queue service that counts primes. It runs four jobs at a time, retries one that times out, and
// loses no job that it has accepted, even to kill -9.
//
//	go run ./examples/dispatcher
//	curl -d 1000000 localhost:8080/jobs/million   # count the primes below a number
//	curl localhost:8080/jobs/million              # why is it waiting?
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/big"
	"net/http"
	"strconv"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

const node = "local"

func main() {
	path := flag.String("state", "dispatcher.state", "`file` that holds the queue")
	address := flag.String("listen", "localhost:8080", "`address` to serve on")
	timeout := flag.Duration("timeout", time.Minute, "how long one attempt may take")
	flag.Parse()

	d, err := dispatch.Open(*path, dispatch.Settings{})
	check(err)
	// After a restart the node is known already, and has to say that it runs nothing any more.
	err = d.Join(time.Now(), dispatch.Node{Name: node, Slots: 4})
	if errors.Is(err, dispatch.ErrDuplicate) {
		_, _, err = d.Reconcile(time.Now(), node, nil)
	}
	check(err)
	go pull(d, *timeout)

	http.HandleFunc("POST /jobs/{name}", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 100))
		if err == nil { // once Submit returns, the job is on the disk
			err = d.Submit(time.Now(), dispatch.Job{Name: r.PathValue("name"), Tasks: []dispatch.Task{{Payload: string(body)}}})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	})
	http.HandleFunc("GET /jobs/{name}", func(w http.ResponseWriter, r *http.Request) {
		if wait, err := d.Why(r.PathValue("name")); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
		} else {
			fmt.Fprintf(w, "waiting for %v: %s\n", wait.For, wait.Detail)
		}
	})
	check(http.ListenAndServe(*address, nil))
}

// pull starts a goroutine for each attempt. When there is none, it sleeps until it is worth asking again.
func pull(d *dispatch.Dispatcher, timeout time.Duration) {
	for {
		attempt, ok, err := d.Pull(time.Now(), node)
		check(err)
		if ok {
			go work(d, attempt, timeout)
			continue
		}
		at, changed := d.NextPull(node)
		select {
		case <-changed:
		case <-time.After(time.Until(at)):
		}
	}
}

// work runs an attempt and reports it. The result comes first, so a crash in between repeats it and never loses it.
func work(d *dispatch.Dispatcher, attempt dispatch.Attempt, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	report := d.Succeed
	switch count, err := countPrimes(ctx, attempt.Payload); {
	case err == nil:
		fmt.Printf("%q: %d primes below %s\n", attempt.Job, count, attempt.Payload)
	case errors.Is(err, context.DeadlineExceeded):
		report = d.Fail // it is tried again after a while
	default:
		report = d.FailPermanently
	}
	receipt, err := report(time.Now(), attempt.ID)
	check(err)
	if receipt.Ended {
		fmt.Printf("%q has %v\n", attempt.Job, receipt.Job.State)
	}
}

func countPrimes(ctx context.Context, below string) (count int, err error) {
	limit, err := strconv.ParseInt(below, 10, 64)
	for n := int64(2); n < limit && err == nil; n++ {
		if big.NewInt(n).ProbablyPrime(0) { // exact below 2⁶⁴
			count++
		}
		err = ctx.Err()
	}
	return count, err
}

func check(err error) {
	if err != nil {
		log.Fatal("dispatcher: ", err)
	}
}
