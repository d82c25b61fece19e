// Package predict learns run times. A pace is the seconds that a node, running nothing else, takes for a unit of work.
// It is the product of the node's pace for the kind of work, and of the job's scale.
//
// Times are in seconds.
package predict

import "math"

// A Kind holds what is known about one type of work.
type Kind struct {
	Pace    float64 // on a node with the best resources
	Samples float64
}

// NewKind returns a kind that takes its guesses at their word.
func NewKind() Kind { return Kind{Pace: 1} }

// Known reports whether there are enough run times to tell an odd one.
func (k *Kind) Known() bool { return k.Samples >= 3 }

// An Estimate is one node's pace for one kind. The zero value has no history.
type Estimate struct {
	Pace    float64
	Samples float64
	At      float64 // the time of the last one
	Since   uint64  // the job of the first one

	// Failures counts those since the last success, for the dispatcher's retries.
	Failures int

	// Slow counts the latest run times that were well above Usual, which is the pace from before them.
	Slow  int
	Usual float64
}

// A Model holds the rules of learning.
type Model struct{ Smoothing, HalfLife float64 }

// fade is near 1 until an age of 1, and near 0 soon after.
func fade(age float64) float64 { return 1 / (1 + age*age*age*age) }

// Pace predicts a node's pace. Without history it follows from the node's fitness, and it returns there
// as the history grows old.
//
// A node that is thought slow gets no work that could show otherwise. So one slow run is held against
// it for a 64th of the half-life, and each further one in a row for four times as long.
func (m Model) Pace(k *Kind, e *Estimate, fitness, now float64) float64 {
	guess := k.Pace / fitness
	if e == nil || e.Samples == 0 {
		return guess
	}
	pace, age := e.Pace, (now-e.At)/m.HalfLife
	if e.Slow > 0 && e.Slow <= 3 {
		pace = e.Usual + (pace-e.Usual)*fade(age*float64(int(256)>>(2*e.Slow)))
	}
	return guess + (pace-guess)*fade(age)
}

// Learn takes an observed pace. With crowding this is MAG's equation 7, reconstructed:
//
//	ETC = (n_new/n_prev)·[(1−ρ)·ETC_prev + ρ·RT_prev]
//
// Paces are kept at n = 1, and the first few run times weigh more than ρ.
func (m Model) Learn(k *Kind, e *Estimate, observed, fitness, now float64) {
	const slow, outlier = 1.3, 4 // times the usual pace
	known := k.Known()
	expected := m.Pace(k, &Estimate{Pace: e.Pace, Samples: e.Samples, At: e.At}, fitness, now)
	usual := expected
	if e.Slow > 0 {
		usual = e.Usual
	}

	k.Samples++
	fleet := observed * fitness
	if known && k.Pace > 0 {
		fleet = min(fleet, outlier*k.Pace)
	}
	k.Pace += max(m.Smoothing/8, 1/k.Samples) * (fleet - k.Pace)

	switch {
	case !known && e.Samples == 0:
		expected = k.Pace / fitness
	case known && observed > slow*usual:
		e.Slow++
		e.Usual = usual
	case e.Slow == 1 && observed < (usual+expected)/2: // that was an outlier
		e.Slow = 0
		expected = usual
	case e.Slow > 1: // one more like this, and the slow spell is over
		e.Slow = 1
	default:
		e.Slow = 0
	}
	e.Samples++
	e.Pace = expected + max(m.Smoothing, 1/(e.Samples+1))*(observed-expected)
	e.At = now
}

// A Scale is how much longer one job's tasks take than others of its kind, as with a harder input. Without it, the
// nodes that happen to run a hard job would look slow. The zero value is 1.
type Scale struct{ Recent []Residual }

// A Residual is the logarithm of a pace that was observed on a node, over the one predicted there.
type Residual struct {
	Node uint64
	Log  float64
}

// Note takes a run time of the job.
func (s *Scale) Note(node uint64, observed, predicted float64) {
	const kept, widest = 16, 1.0
	if observed > 0 && predicted > 0 {
		latest := Residual{Node: node, Log: min(max(math.Log(observed/predicted), -widest), widest)}
		s.Recent = append(s.Recent[max(len(s.Recent)+1-kept, 0):], latest)
	}
}

// Factor returns the scale that all nodes but one show: a node cannot vouch for itself.
func (s *Scale) Factor(except uint64) float64 {
	sum, count := 0.0, 1.0 // as if one run time had been as predicted
	for _, r := range s.Recent {
		if r.Node != except {
			sum += r.Log
			count++
		}
	}
	return math.Exp(sum / count)
}
