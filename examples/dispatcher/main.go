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

// node is the only node, which lives in this process.
const node = "local"

// A server accepts jobs and runs them. A Dispatcher reads no clock, so each call passes the time.
type server struct {
	dispatcher *dispatch.Dispatcher
	timeout    time.Duration
}

func main() {
	path := flag.String("state", "dispatcher.state", "`file` that holds the queue")
	address := flag.String("listen", "localhost:8080", "`address` to serve on")
	timeout := flag.Duration("timeout", time.Minute, "how long one attempt may take")
	flag.Parse()

	// Open reads what an earlier run has left in the file, and writes every change to it.
	dispatcher, err := dispatch.Open(*path, dispatch.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	s := server{dispatcher: dispatcher, timeout: *timeout}
	if err := s.join(); err != nil {
		log.Fatal(err)
	}
	go s.pull()

	http.HandleFunc("POST /jobs/{name}", s.submit)
	http.HandleFunc("GET /jobs/{name}", s.explain)
	log.Fatal(http.ListenAndServe(*address, nil))
}

// join adds the node. After a restart it is known already, and has to say that it runs nothing any more.
func (s server) join() error {
	err := s.dispatcher.Join(time.Now(), dispatch.Node{Name: node, Slots: 4})
	if errors.Is(err, dispatch.ErrDuplicate) {
		_, _, err = s.dispatcher.Reconcile(time.Now(), node, nil)
	}
	return err
}

// submit accepts a job. Once Submit has returned, the job is on the disk.
func (s server) submit(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 100))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	job := dispatch.Job{Name: r.PathValue("name"), Tasks: []dispatch.Task{{Payload: string(body)}}}
	if err := s.dispatcher.Submit(time.Now(), job); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

// explain says what a job is waiting for.
func (s server) explain(w http.ResponseWriter, r *http.Request) {
	wait, err := s.dispatcher.Why(r.PathValue("name"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	fmt.Fprintf(w, "waiting for %v: %s\n", wait.For, wait.Detail)
}

// pull starts a goroutine for each attempt. When there is none, it sleeps until it is worth asking again.
func (s server) pull() {
	for {
		attempt, ok, err := s.dispatcher.Pull(time.Now(), node)
		if err != nil {
			log.Fatal(err)
		}
		if ok {
			go s.work(attempt)
			continue
		}

		at, changed := s.dispatcher.NextPull(node)
		select {
		case <-changed:
		case <-time.After(time.Until(at)):
		}
	}
}

// work runs an attempt and reports it. The result comes first, so a crash in between repeats it and never loses it.
func (s server) work(attempt dispatch.Attempt) {
	ctx, cancel := context.WithTimeout(context.Background(), s.timeout)
	count, failure := countPrimes(ctx, attempt.Payload)
	cancel()

	var receipt dispatch.Receipt
	var err error
	switch {
	case failure == nil:
		fmt.Printf("%q: %d primes below %s\n", attempt.Job, count, attempt.Payload)
		receipt, err = s.dispatcher.Succeed(time.Now(), attempt.ID)
	case errors.Is(failure, context.DeadlineExceeded):
		receipt, err = s.dispatcher.Fail(time.Now(), attempt.ID) // it is tried again after a while
	default:
		receipt, err = s.dispatcher.FailPermanently(time.Now(), attempt.ID)
	}
	if err != nil {
		log.Fatal(err)
	}
	if receipt.Ended {
		fmt.Printf("%q has %v\n", attempt.Job, receipt.Job.State)
	}
}

func countPrimes(ctx context.Context, below string) (int, error) {
	limit, err := strconv.ParseInt(below, 10, 64)
	if err != nil {
		return 0, err
	}
	count := 0
	for n := range limit {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if big.NewInt(n).ProbablyPrime(0) { // exact below 2⁶⁴
			count++
		}
	}
	return count, nil
}
