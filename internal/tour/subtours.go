package tour

import "slices"

// subtours knows the loops into which an alternating cycle has split a tour, without following them. The edges that were
// taken out cut the tour's list into segments, and each new edge joins two segments.
type subtours struct {
	tour *cycle

	// Segment k ends at position cuts[k]. Segment 0 wraps round the end of the list.
	cuts []int32

	// A disjoint-set forest of the segments. A root stands for a subtour, and has its size.
	parent, size []int32
	count        int
}

// split finds the subtours that an alternating cycle leaves.
func (s *subtours) split(tour *cycle, alternating []int32) {
	s.tour = tour
	s.cuts = s.cuts[:0]
	for edge := range slices.Chunk(alternating, 2) {
		u := edge[0]
		if tour.next(u, forward) != edge[1] {
			u = edge[1]
		}
		s.cuts = append(s.cuts, tour.position[u])
	}
	slices.Sort(s.cuts)

	s.count = len(s.cuts)
	s.parent = s.parent[:0]
	s.size = s.size[:0]
	previous := s.cuts[s.count-1] - int32(len(tour.order))
	for k, cut := range s.cuts {
		s.parent = append(s.parent, int32(k))
		s.size = append(s.size, cut-previous)
		previous = cut
	}
	for k := 1; k < len(alternating); k += 2 {
		s.join(alternating[k], alternating[(k+1)%len(alternating)])
	}
}

// of returns the root of a vertex's subtour.
func (s *subtours) of(v int32) int32 {
	segment, _ := slices.BinarySearch(s.cuts, s.tour.position[v])
	return s.root(int32(segment % len(s.cuts)))
}

func (s *subtours) root(segment int32) int32 {
	for s.parent[segment] != segment {
		s.parent[segment] = s.parent[s.parent[segment]]
		segment = s.parent[segment]
	}
	return segment
}

// join notes a new edge.
func (s *subtours) join(u, v int32) {
	a, b := s.of(u), s.of(v)
	if a != b {
		s.parent[a] = b
		s.size[b] += s.size[a]
		s.count--
	}
}

// appendSmallest appends the vertices of the smallest subtour to a list.
func (s *subtours) appendSmallest(list []int32) []int32 {
	smallest := s.root(0)
	for k, parent := range s.parent {
		if parent == int32(k) && s.size[k] < s.size[smallest] {
			smallest = parent
		}
	}
	order := s.tour.order
	for k, cut := range s.cuts {
		switch {
		case s.root(int32(k)) != smallest:
		case k > 0:
			list = append(list, order[s.cuts[k-1]+1:cut+1]...)
		default:
			list = append(list, order[s.cuts[len(s.cuts)-1]+1:]...)
			list = append(list, order[:cut+1]...)
		}
	}
	return list
}
