package pricing

// A ranking keeps the nodes with the lowest keys, in order: as many as the capacity of its slice of nodes.
type ranking struct {
	nodes []int
	keys  []float64
}

// admits reports whether a node with the given key would enter the ranking.
func (r *ranking) admits(key float64) bool {
	return len(r.nodes) < cap(r.nodes) || key < r.keys[len(r.nodes)-1]
}

// insert enters a node that the ranking admits. If the ranking is full, its last node drops out.
func (r *ranking) insert(node int, key float64) {
	r.nodes = r.nodes[:min(len(r.nodes)+1, cap(r.nodes))]
	at := len(r.nodes) - 1
	for ; at > 0 && r.keys[at-1] > key; at-- {
		r.keys[at] = r.keys[at-1]
		r.nodes[at] = r.nodes[at-1]
	}
	r.keys[at] = key
	r.nodes[at] = node
}
