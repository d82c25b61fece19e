package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/tabu"
)

type member struct {
	schedule *model.Schedule
	cost     float64
}

// A child takes the place of its closest parent if it is no worse. An initial member has none.
type child struct {
	member
	closestParent *member
	unfinished    bool // its tabu search goes on in the next round
}

// A breeder makes children, on one goroutine at a time.
type breeder struct {
	*worker
	population *population
	rng        *rand.Rand
	starts     [][]int      // its first members of the initial population
	search     *tabu.Search // nil without tabu search

	// The child in hand, or nil, and its parents, unless it is an initial member.
	current        *model.Schedule
	mother, father *member

	// Of the last round:
	offspring []child
	spent     int64
}

func newBreeder(p *population, starts [][]int) *breeder {
	b := &breeder{worker: p.space.newWorker(), population: p, rng: p.run.NewRand(), starts: starts}
	if p.tabu {
		b.search = tabu.New(b.model, b.rng, p.bound, p.run.Stopped)
	}
	return b
}

// breed works for so many evaluations.
func (b *breeder) breed(quota int64) {
	for b.offspring, b.spent = b.offspring[:0], 0; b.spent < quota && !b.population.run.Stopped(); {
		if b.current == nil {
			b.beginChild()
		}
		s, finished := b.current, true
		if b.search != nil && s.Makespan < model.Horizon {
			var moves int64
			moves, finished = b.search.Advance(max(quota-b.spent, 1))
			s, b.spent = b.search.Best(), b.spent+moves+1
			b.generator.Generate(s)
		}
		c := child{member: member{s, b.Cost(s)}, closestParent: b.mother, unfinished: !finished}
		if b.mother != nil && b.distance(s, b.father.schedule) < b.distance(s, b.mother.schedule) {
			c.closestParent = b.father
		}
		if b.offspring = append(b.offspring, c); finished {
			b.current = nil
		}
	}
}

// beginChild makes a child, generates it and justifies it.
func (b *breeder) beginChild() {
	members, s := b.population.members, b.schedule.Clone()
	b.current, b.mother, b.father = s, nil, nil
	switch {
	case len(b.starts) > 0:
		b.readVector(b.starts[0], s)
		b.starts = b.starts[1:]
	case b.population.initializing():
		b.randomize(b.rng, s)
	default:
		k := b.rng.IntN(len(members))
		b.mother, b.father = members[k], members[(k+1+b.rng.IntN(len(members)-1))%len(members)]
		b.cross(s)
	}
	b.generator.Interrupt = b.population.run.Stopped
	b.generator.Generate(s)
	b.justify(s)
	b.generator.Interrupt, b.spent = nil, b.spent+3
	if b.search != nil && s.Makespan < model.Horizon {
		b.search.Begin(s)
	}
}

func (b *breeder) cross(s *model.Schedule) {
	if b.search != nil {
		b.blend(b.rng, s.CopyFrom(b.mother.schedule), b.father.schedule)
		return
	}
	b.crossTwoPoint(b.rng, s.CopyFrom(b.mother.schedule), b.father.schedule)
	for range mutations {
		b.mutate(b.rng, s)
	}
}
