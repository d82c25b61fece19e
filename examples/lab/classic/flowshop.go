package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/metasched/metasched"
)

// A flowShop holds each job's time on each machine. A vector is the order of the jobs, and costs its makespan.
type flowShop [][]int

// parseFlowShop reads Taillard's format. The lines that begin with a letter are headings.
func parseFlowShop(text string) (metasched.Problem, error) {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !unicode.IsLetter(rune(line[0])) {
			lines = append(lines, line)
		}
	}
	s := newScanner(strings.Join(lines, " "))
	jobs, machines := s.count("jobs"), s.count("machines")
	for _, what := range []string{"the seed", "the upper bound", "the lower bound"} {
		s.number(what, 0, math.MaxInt)
	}
	times := s.matrix("a time", machines, jobs)
	if err := s.end(); err != nil {
		return metasched.Problem{}, err
	}
	f := flowShop(transpose(times))
	return metasched.Problem{
		Sizes: slices.Repeat([]int{jobs}, jobs), Shape: metasched.ShapeOrder, Cost: f.makespan,
		NewWalker: func(x []int) metasched.Walker {
			return &flowWalker{shop: f, x: x, makespan: f.makespan(x), ends: make([]int, machines), tails: make([]int, jobs*machines)}
		},
		NewBuilder: func() metasched.Builder {
			return &flowBuilder{shop: f, ends: make([]int, machines), placed: make([]bool, jobs)}
		},
	}, nil
}

// run moves on the times at which the machines end, by one more job.
func (f flowShop) run(ends []int, job int) {
	end := 0
	for k, time := range f[job] {
		end = max(end, ends[k]) + time
		ends[k] = end
	}
}

func (f flowShop) makespan(x []int) float64 {
	ends := make([]int, len(f[0]))
	for _, job := range x {
		f.run(ends, job)
	}
	return float64(ends[len(ends)-1])
}

// A flowWalker moves a job to the best of its other places. By Taillard's method, trying all of them
// takes only three times as long as one makespan.
type flowWalker struct {
	shop           flowShop
	x, rest        []int // rest is x without the job that moves
	job, to        int
	makespan, next float64
	ends, tails    []int // scratch
}

func (w *flowWalker) Propose(rng *rand.Rand) (float64, bool) {
	from, machines := rng.IntN(len(w.x)), len(w.ends)
	w.job, w.rest = w.x[from], append(append(w.rest[:0], w.x[:from]...), w.x[from+1:]...)

	// tails[i][k] is the time from the start of rest[i] on machine k to the end. The last row is 0.
	for i, job := range slices.Backward(w.rest) {
		times, tails, later, tail := w.shop[job], w.tails[i*machines:][:machines], w.tails[(i+1)*machines:][:machines], 0
		for k := machines - 1; k >= 0; k-- {
			tail = max(tail, later[k]) + times[k]
			tails[k] = tail
		}
	}
	clear(w.ends)
	best, ties := math.MaxInt, 0
	for to := range w.x {
		end, makespan, tails := 0, 0, w.tails[to*machines:][:machines]
		for k, time := range w.shop[w.job] {
			end = max(end, w.ends[k]) + time
			makespan = max(makespan, end+tails[k])
		}
		if to != from && makespan <= best {
			if makespan < best {
				best, ties = makespan, 0
			}
			if ties++; rng.IntN(ties) == 0 {
				w.to = to
			}
		}
		if to < len(w.rest) {
			w.shop.run(w.ends, w.rest[to])
		}
	}
	w.next = float64(best)
	return w.next - w.makespan, true
}

func (w *flowWalker) Accept() {
	w.x, w.rest, w.makespan = slices.Insert(w.rest, w.to, w.job), w.x, w.next
}
func (w *flowWalker) Cost() float64  { return w.makespan }
func (w *flowWalker) CopyTo(x []int) { copy(x, w.x) }

// A flowBuilder prefers the jobs that would leave the machines idle least.
type flowBuilder struct {
	shop   flowShop
	ends   []int
	placed []bool
	count  int
}

func (b *flowBuilder) Reset(*rand.Rand) {
	clear(b.ends)
	clear(b.placed)
	b.count = 0
}

func (b *flowBuilder) Next(desirability []float64) int {
	for job, times := range b.shop {
		if desirability[job] = 0; b.placed[job] {
			continue
		}
		end, idle, work := 0, 0, 1
		for k, time := range times {
			idle, work, end = idle+max(end-b.ends[k], 0), work+time, max(end, b.ends[k])+time
		}
		desirability[job] = float64(work) / float64(work+idle)
	}
	return b.count
}

func (b *flowBuilder) Choose(job int) {
	b.shop.run(b.ends, job)
	b.placed[job], b.count = true, b.count+1
}
