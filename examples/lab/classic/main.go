// Classic runs the generic searches on classic problems, through the public API alone.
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
//	.vrp  capacitated vehicle routing; CVRPLIB, with EUC_2D distances and any number of vehicles
//	.col  colouring a graph, with -colours or its record's number of colours; DIMACS
//	.txt  a nurse roster; the format of Curtois and Qu
//
// A file may have up to 64 MiB, 5,000 cities, jobs or the like, and figures up to 100,000,000.
//
// Every solver gets the same problem. A tour has only Cost and Link, a roster only Cost and Violation, a graph a tabu
// search and a crossover, and the others a walker. They are models for your own.
//
// The program prints how far each solver ends above the best known cost, in percent, with a 95% confidence interval
// over the seeds. That cost comes from -records, or else is the best of all runs. For a graph it prints the conflicts
// that are left. Times leave out reading the file.
//
//	classic -solver sa,mag,acosa -records best-known.csv classic/*
//	classic -plain -evaluations 100000 kroA100.tsp
//	classic -json -solver acosa -time 1s -workers 2 -seed 7 nug30.qap
//
// With -json it prints the cost and the best vector of one run: the tour, the permutation,
// the order of the jobs, each job's agent, each vertex's colour, or each nurse's shifts with 0 for a day off. All
// are counted from 0. Routes are one tour, in which 0 and any value past the last customer are the depot.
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
