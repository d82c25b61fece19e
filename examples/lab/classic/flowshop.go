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
		line = strings.TrimSpace(line)
		if line != "" && !unicode.IsLetter(rune(line[0])) {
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
		Sizes: slices.Repeat([]int{jobs}, jobs),
		Shape: metasched.ShapeOrder,
		Cost:  f.makespan,
		NewWalker: func(x []int) metasched.Walker {
			return &flowWalker{
				shop:     f,
				x:        x,
				makespan: f.makespan(x),
				ends:     make([]int, machines),
				tails:    make([]int, jobs*machines),
			}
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
	from := rng.IntN(len(w.x))
	w.job = w.x[from]
	w.rest = slices.Delete(append(w.rest[:0], w.x...), from, from+1)
	w.fillTails()

	clear(w.ends)
	best, ties := math.MaxInt, 0
	for to := range w.x {
		if makespan := w.makespanAt(to); to != from && makespan <= best {
			if makespan < best {
				best = makespan
				ties = 0
			}
			ties++
			if rng.IntN(ties) == 0 {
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

// tailsOf returns the time from the start of rest[i] on each machine to the end. Past the last job it is 0.
func (w *flowWalker) tailsOf(i int) []int { return w.tails[i*len(w.ends):][:len(w.ends)] }

func (w *flowWalker) fillTails() {
	for i, job := range slices.Backward(w.rest) {
		tails, later := w.tailsOf(i), w.tailsOf(i+1)
		tail := 0
		for k, time := range slices.Backward(w.shop[job]) {
			tail = max(tail, later[k]) + time
			tails[k] = tail
		}
	}
}

// makespanAt returns the makespan with the job before rest[i], given the ends of the jobs before that.
func (w *flowWalker) makespanAt(i int) (makespan int) {
	end, tails := 0, w.tailsOf(i)
	for k, time := range w.shop[w.job] {
		end = max(end, w.ends[k]) + time
		makespan = max(makespan, end+tails[k])
	}
	return makespan
}

func (w *flowWalker) Accept() {
	w.x, w.rest = slices.Insert(w.rest, w.to, w.job), w.x
	w.makespan = w.next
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
		desirability[job] = 0
		if b.placed[job] {
			continue
		}
		end, idle, work := 0, 0, 1
		for k, time := range times {
			idle += max(end-b.ends[k], 0)
			work += time
			end = max(end, b.ends[k]) + time
		}
		desirability[job] = float64(work) / float64(work+idle)
	}
	return b.count
}

func (b *flowBuilder) Choose(job int) {
	b.shop.run(b.ends, job)
	b.placed[job] = true
	b.count++
}
