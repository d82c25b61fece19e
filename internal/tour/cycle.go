package tour

// A cycle is a tour of the model's graph, as a list of its vertices.
type cycle struct {
	order    []int32
	position []int32 // of each vertex in order
}

// A direction is a way round a cycle.
type direction int32

const forward, backward direction = 1, -1

func newCycle(vertices int) cycle {
	return cycle{order: make([]int32, vertices), position: make([]int32, vertices)}
}

// read sets the cycle to a vector.
func (c *cycle) read(m *Model, x []int) {
	c.order = c.order[:0]
	for _, value := range x {
		if m.directed {
			c.order = append(c.order, m.entry(value))
		}
		c.order = append(c.order, int32(value))
	}
	for i, v := range c.order {
		c.position[v] = int32(i)
	}
}

// write sets a vector to the cycle.
func (c *cycle) write(m *Model, x []int) {
	way := forward
	if m.directed && c.next(m.entry(0), forward) != 0 {
		way = backward
	}
	v := int32(0)
	for i := range x {
		x[i] = int(v)
		v = c.next(v, way)
		if m.directed {
			v = c.next(v, way)
		}
	}
}

// length returns the sum of the links.
func (c *cycle) length(m *Model) (sum float64) {
	from := c.order[len(c.order)-1]
	for _, to := range c.order {
		if !m.directed || int(from)%m.values != int(to)%m.values {
			sum += m.cost(from, to)
		}
		from = to
	}
	return sum
}

// at returns the vertex at a position of 0 or more, counting on round the cycle.
func (c *cycle) at(position int) int32 { return c.order[position%len(c.order)] }

func (c *cycle) next(v int32, way direction) int32 {
	switch i := int(c.position[v]) + int(way); i {
	case -1:
		return c.order[len(c.order)-1]
	case len(c.order):
		return c.order[0]
	default:
		return c.order[i]
	}
}

// between reports whether v is on the path from first to last, ends included.
func (c *cycle) between(first, v, last int32, way direction) bool {
	from, i, to := c.position[first], c.position[v], c.position[last]
	if way == backward {
		from, to = to, from
	}
	if from <= to {
		return from <= i && i <= to
	}
	return from <= i || i <= to
}

// A stretch is so many positions from a first one. It may wrap round the end.
type stretch struct{ first, count int }

// exchange replaces the edges a–b and u–v, which point the same way, by a–u and b–v. It reverses the shorter side,
// and returns that.
func (c *cycle) exchange(a, b, u, v int32) stretch {
	if c.next(a, forward) != b {
		b, u, v = u, b, a
	}
	n := len(c.order)
	s := stretch{first: int(c.position[b])}
	s.count = (int(c.position[u])-s.first+n)%n + 1
	if 2*s.count > n {
		s = stretch{first: int(c.position[v]), count: n - s.count}
	}
	c.reverse(s)
	return s
}

func (c *cycle) reverse(s stretch) {
	order, position := c.order, c.position
	n := len(order)
	i, j := s.first, (s.first+s.count-1)%n
	for range s.count / 2 {
		order[i], order[j] = order[j], order[i]
		position[order[i]] = int32(i)
		position[order[j]] = int32(j)
		i++
		if i == n {
			i = 0
		}
		j--
		if j < 0 {
			j = n - 1
		}
	}
}
