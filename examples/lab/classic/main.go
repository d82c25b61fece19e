// Classic runs the generic searches on four classic problems, through the public API alone.
//
// Usage:
//
//	classic [flags] file ...
//
// A file's suffix names its problem and its format:
//
//	.tsp  a tour; TSPLIB, with EUC_2D distances
//	.qap  quadratic assignment; QAPLIB
//	.fsp  a permutation flow shop; Taillard's format, with one instance
//	.gap  generalised assignment; that of Chu and Beasley, with one instance, whose cost is minimised
//
// A file may have up to 64 MiB, 5,000 cities, jobs or the like, and figures up to 100,000,000.
//
// Every solver gets the same walker and builder, which are models for your own. The program prints how
// far each solver ends above the best known cost, in percent, with a 95% confidence interval over
// the seeds. That cost comes from -records, or else is the best of all runs. Times leave out reading the file.
//
//	classic -solver sa,mag,acosa -records best-known.csv classic/*
//	classic -plain -evaluations 100000 kroA100.tsp
//	classic -json -solver acosa -time 1s -workers 2 -seed 7 nug30.qap
//
// With -json it prints the cost and the best vector of one run: the tour, the permutation,
// the order of the jobs, or each job's agent, all counted from 0.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		log.Fatal("classic: ", err)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, err := parseSettings(args, stderr)
	if err != nil {
		return err
	}
	if !s.json {
		rows, err := s.measure(ctx, stderr)
		return errors.Join(err, s.print(stdout, rows))
	}
	problem, err := s.load(s.files[0])
	if err != nil {
		return err
	}
	result, err := s.solvers[0].Solver.Solve(ctx, problem, s.options)
	if result.Best == nil {
		return err
	}
	return errors.Join(err, json.NewEncoder(stdout).Encode(struct {
		Cost float64 `json:"cost"`
		Best []int   `json:"best"`
	}{result.Cost, result.Best}))
}
