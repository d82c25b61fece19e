package state

import "github.com/metasched/metasched/schedule/place/internal/model"

// A skew follows how far the domains of a spread are above its limit. The limit rises and falls with the least count,
// so it keeps a histogram of the counts, with which every change takes constant time.
type skew struct {
	histogram []bin // by the number of others in a domain
	fewest    int
	floating  bool // whether the limit follows fewest, as it does if there are enough domains
	limit     int

	// These are over the domains that have a subject, and over those that a subject has entered.
	occupied, entered excess
}

// A bin counts the domains that have one number of others.
type bin struct{ domains, occupied, entered int32 }

// An excess sums up some domains that are above the limit.
type excess struct{ domains, tasks int64 }

func newSkew(r *model.Rule) skew {
	return skew{
		histogram: []bin{{domains: int32(r.Domains())}},
		floating:  r.Domains() >= max(r.MinDomains, 1),
		limit:     r.Limit,
	}
}

func (s *skew) breach() Breach { return Breach{Amount: s.occupied.tasks, Illegal: s.entered.tasks} }

// update follows a change of one member in a domain.
func (s *skew) update(before, after *cell) {
	if int(after.all.Others) == len(s.histogram) {
		s.histogram = append(s.histogram, bin{})
	}
	s.count(before, -1)
	s.count(after, +1)

	switch {
	case !s.floating:
	case int(after.all.Others) < s.fewest:
		s.lower()
	case s.histogram[s.fewest].domains == 0:
		s.raise()
	}
}

// count enters a domain (+1), or takes it out (-1).
func (s *skew) count(c *cell, sign int32) {
	b := &s.histogram[c.all.Others]
	above := int(c.all.Others) - s.limit
	b.domains += sign
	if c.all.Subjects > 0 {
		b.occupied += sign
		s.occupied.count(above, int64(sign))
	}
	if c.entered.Subjects > 0 {
		b.entered += sign
		s.entered.count(above, int64(sign))
	}
}

func (e *excess) count(above int, sign int64) {
	if above > 0 {
		e.domains += sign
		e.tasks += sign * int64(above)
	}
}

// lower follows a fall of the least count by 1, which puts the domains that were at the limit above it.
func (s *skew) lower() {
	b := s.atLimit()
	s.fewest--
	s.limit--
	s.occupied.domains += int64(b.occupied)
	s.entered.domains += int64(b.entered)
	s.occupied.tasks += s.occupied.domains
	s.entered.tasks += s.entered.domains
}

// raise is the reverse of lower.
func (s *skew) raise() {
	s.fewest++
	s.limit++
	b := s.atLimit()
	s.occupied.tasks -= s.occupied.domains
	s.entered.tasks -= s.entered.domains
	s.occupied.domains -= int64(b.occupied)
	s.entered.domains -= int64(b.entered)
}

func (s *skew) atLimit() bin {
	if s.limit < len(s.histogram) {
		return s.histogram[s.limit]
	}
	return bin{}
}
