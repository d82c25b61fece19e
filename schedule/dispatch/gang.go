package dispatch

import (
	"cmp"
	"slices"
)

// A gangPlacer chooses the nodes on which a gang starts.
type gangPlacer struct {
	*shared
	cluster   *cluster
	admission *admission
}

// freeRoom returns for how many of a gang's tasks the pool has room now, or at least all of them.
func (g *gangPlacer) freeRoom(j *job) (tasks int) {
	for k := range j.position.line.class.freeRoom().Holding(j.demand) {
		tasks += j.pool.nodes[k].free.Holds(j.demand)
		if tasks >= j.queued {
			break
		}
	}
	return tasks
}

// A gangRoom is a node on which some tasks of a gang may start.
type gangRoom struct {
	node  *node
	tasks int
	rank  int
	cost  float64
}

// place returns a node for each task of a gang, or for as many as may start. It takes the best nodes, since a gang is
// as slow as its slowest task.
func (g *gangPlacer) place(j *job) (nodes []*node) {
	rooms := g.rooms(j)
	if len(rooms) == 0 {
		return nil
	}
	plainest := slices.MinFunc(rooms, func(a, b gangRoom) int { return len(a.node.capacity) - len(b.node.capacity) }).node
	for k := range rooms {
		if plainer(plainest, rooms[k].node) {
			rooms[k].cost *= spareFactor
		}
	}
	slices.SortStableFunc(rooms, func(a, b gangRoom) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.cost, b.cost)) })
	for _, r := range rooms {
		for range min(r.tasks, j.queued-len(nodes)) {
			nodes = append(nodes, r.node)
		}
	}
	return nodes
}

// rooms returns the nodes on which tasks of a gang may start, or in a large pool, enough of them to choose from.
func (g *gangPlacer) rooms(j *job) (rooms []gangRoom) {
	accepts := g.admission.retries.acceptance(j)
	total := 0
	for k := range j.position.line.class.freeRoom().Holding(j.demand) {
		n := j.pool.nodes[k]
		if !g.cluster.availableTo(n, j) || !accepts(n) && !holdsRoom(j, n) {
			continue
		}
		e := g.admission.estimator.estimate(j, n)
		tasks := g.admission.allowsOnNode(request{job: j, node: n, length: e.atMost(j.longestQueued())}).tasks
		if tasks == 0 {
			continue
		}
		rooms = append(rooms, gangRoom{node: n, tasks: tasks, rank: g.failureRank(j, n), cost: e.cost(j.next())})
		total += tasks
		if total >= j.queued && len(rooms) >= max(leastSample, 4*j.queued) {
			break
		}
	}
	return rooms
}

// failureRank puts nodes that have failed last. Before them come nodes that may have, or may have died unseen.
func (g *gangPlacer) failureRank(j *job, n *node) int {
	streak, proven := n.streak(j.kind)
	switch {
	case streak > 0:
		return 1000 + streak
	case !proven && j.failedRuns[n.serial] > 0:
		return 1 + j.failedRuns[n.serial]
	case g.clock.now-n.heard > g.config.expiry/2:
		return 1
	}
	return 0
}
