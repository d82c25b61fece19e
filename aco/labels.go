package aco

import "github.com/metasched/metasched"

// labelTrails is a colony's Trail for each label. It is empty, and its methods do
// nothing, for a problem without labels.
type labelTrails struct {
	of     [][]int32 // the label of each position and value
	trails []Trail
	figure []float64 // scratch, one for each label
}

func (l *labelTrails) read(problem metasched.Problem) error {
	if problem.Labels == nil || problem.Shape == metasched.ShapeAdjacency {
		return nil
	}
	fresh, err := NewTrail(1, TrailRules{})
	if err != nil {
		return err
	}
	// Labels are numbered anew, so that a large one costs no more than a small one.
	numbers := map[int32]int32{}
	l.of = make([][]int32, len(problem.Sizes))
	for i, size := range problem.Sizes {
		l.of[i] = make([]int32, size)
		for v := range size {
			label := problem.Labels(i, v)
			if label < 0 || label >= maxPairs {
				return metasched.Invalidf("aco: Problem.Labels(%d, %d) is %d, want 0 to %d", i, v, label, maxPairs-1)
			}
			number, known := numbers[int32(label)]
			if !known {
				number = int32(len(l.trails))
				numbers[int32(label)] = number
				l.trails = append(l.trails, *fresh)
			}
			l.of[i][v] = number
		}
	}
	l.figure = make([]float64, len(l.trails))
	return nil
}

// scale multiplies the figure of each pair by its label's level.
func (l *labelTrails) scale(pairs []float64) {
	for label := range l.trails {
		l.figure[label] = l.trails[label].Level()
	}
	for _, labels := range l.of {
		for v, label := range labels {
			pairs[v] *= l.figure[label]
		}
		pairs = pairs[len(labels):]
	}
}

// count adds weight to a label's figure for each use in x.
func (l *labelTrails) count(x []int, weight float64) {
	for i := range min(len(l.of), len(x)) {
		l.figure[l.of[i][x[i]]] += weight
	}
}

func (l *labelTrails) seed(elite [][]int) {
	clear(l.figure)
	for _, x := range elite {
		l.count(x, 1/float64(len(elite)*len(x)))
	}
	for label, share := range l.figure {
		l.trails[label].Seed(share)
	}
}

// judge passes a verdict, λ₂ of equation 11, on the labels that x uses more than its
// peers do on average. Most vectors use every label, so use alone would tell nothing.
func (l *labelTrails) judge(x []int, peers [][]int, verdict float64) {
	if x == nil {
		return
	}
	clear(l.figure)
	l.count(x, float64(len(peers)))
	for _, peer := range peers {
		l.count(peer, -1)
	}
	for label, excess := range l.figure {
		if excess > 0 {
			l.trails[label].end(verdict)
		}
	}
}

func (l *labelTrails) evaporate(share float64) {
	for label := range l.trails {
		l.trails[label].Evaporate(share)
	}
}
