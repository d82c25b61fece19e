package consolidate

import (
	"cmp"
	"math/rand/v2"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The numbers of replays with random choices, and of those with choices that are aimed against one workload.
const (
	randomReplays = 32
	aimedReplays  = 64
)

// The search screens each drain with one set of replays. Its answer then has to survive further sets. A set's time
// grows with the pairs of task and node, so a large drain gets fewer, to take about a second.
const (
	screeningSeed     = 1
	mostConfirmations = 20
	confirmationPairs = 200_000
)

// A policy is a way in which a scheduler might choose. It gives a task the feasible node with the highest score.
type policy struct {
	score func(s *snapshot, task int) func(node int) float64
	last  []int // the tasks that come last in their waves
}

// survivesReplays reports whether every pod that had a place gets one again, under each of many policies.
func (c *cluster) survivesReplays(d drain, seed uint64) bool {
	tasks := slices.Concat(c.tasksOn(d.freed), c.waiting)
	cordoned := c.cordoned(d)
	domains := c.findDomains(tasks)
	rng := rand.New(rand.NewPCG(seed, 1))
	for _, p := range c.policies(c.newSnapshot(cordoned, domains), tasks, rng) {
		r := replay{snapshot: c.newSnapshot(cordoned, domains), policy: p, rng: rng}
		if !r.run(d.waves) {
			return false
		}
	}
	return true
}

// policies returns packing, spreading, random choices, and choices against the workloads that have the fewest nodes.
func (c *cluster) policies(start *snapshot, tasks []int, rng *rand.Rand) []policy {
	random := func(*snapshot, int) func(int) float64 { return func(int) float64 { return rng.Float64() } }
	policies := []policy{{score: byFullness(+1)}, {score: byFullness(-1)}}
	policies = append(policies, slices.Repeat([]policy{{score: random}}, randomReplays)...)

	victims := c.workloads(tasks)
	spare := map[int]int{} // by a workload's first task: how many more nodes than replicas it has
	for _, replicas := range victims {
		spare[replicas[0]] = len(start.feasibleLater(replicas)) - len(replicas)
	}
	slices.SortStableFunc(victims, func(a, b []int) int { return cmp.Compare(spare[a[0]], spare[b[0]]) })
	for k := range aimedReplays {
		replicas := victims[k%len(victims)]
		policies = append(policies, policy{score: against(replicas, rng), last: replicas})
	}
	return policies
}

// workloads groups by controller those of some tasks that have a place.
func (c *cluster) workloads(tasks []int) (groups [][]int) {
	numbers := map[string]int{}
	for _, i := range tasks {
		if c.nodeOf[i] == none {
			continue
		}
		name := c.Problem.Tasks[i].Name
		if owner := metav1.GetControllerOfNoCopy(c.Pods[i]); owner != nil {
			name = path.Join(c.Pods[i].Namespace, owner.Kind, owner.Name)
		}
		if _, known := numbers[name]; !known {
			numbers[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[numbers[name]] = append(groups[numbers[name]], i)
	}
	return groups
}

// byFullness prefers the node that a task fills most (+1) or least (-1).
func byFullness(sign float64) func(*snapshot, int) func(int) float64 {
	return func(s *snapshot, task int) func(int) float64 {
		return func(node int) float64 { return sign * share(s.demand[task], s.room[node]) }
	}
}

// against prefers the nodes that some replicas could go to, and of those the one that it leaves them least room on.
func against(victims []int, rng *rand.Rand) func(*snapshot, int) func(int) float64 {
	return func(s *snapshot, task int) func(int) float64 {
		wanted := s.feasibleLater(victims)
		both := slices.Clone(s.demand[task])
		addTo(both, s.demand[victims[0]], +1)
		return func(node int) float64 {
			if _, isWanted := slices.BinarySearch(wanted, node); !isWanted {
				return -rng.Float64()
			}
			if !fits(both, s.room[node]) {
				return 1 + rng.Float64()
			}
			return share(both, s.room[node])
		}
	}
}

// share returns the greatest share of any resource's room that a demand takes.
func share(demand, room []int64) (greatest float64) {
	for r, amount := range demand {
		greatest = max(greatest, float64(amount)/float64(max(room[r], 1)))
	}
	return greatest
}

// A replay follows the waves of a drain as a scheduler with some policy would.
type replay struct {
	*snapshot
	policy policy
	rng    *rand.Rand
	queue  []int // the tasks that are not bound
}

// run reports whether each wave ends with all tasks bound, other than those that had no place before.
func (r *replay) run(waves [][]move) bool {
	r.queue = r.shuffled(slices.Clone(r.waiting))
	if !r.schedule() {
		return false
	}
	// Without a rule, a task that finds no node now will find none later.
	r.queue = slices.DeleteFunc(r.queue, func(i int) bool { return len(r.roles[i]) == 0 })

	for _, wave := range waves {
		var tasks []int
		for _, m := range wave {
			tasks = append(tasks, m.task)
		}
		eager := r.rng.IntN(2) == 0 // whether a replacement is bound before the next eviction
		for _, i := range r.shuffled(tasks) {
			r.evict(i)
			r.queue = append(r.queue, i)
			if eager {
				r.schedule()
			}
		}
		if !r.schedule() {
			return false
		}
	}
	return true
}

func (r *replay) shuffled(tasks []int) []int {
	r.rng.Shuffle(len(tasks), func(a, b int) { tasks[a], tasks[b] = tasks[b], tasks[a] })
	var first, last []int
	for _, i := range tasks {
		if slices.Contains(r.policy.last, i) {
			last = append(last, i)
		} else {
			first = append(first, i)
		}
	}
	return append(first, last...)
}

// schedule goes through the queue until no task finds a node. It reports whether all that had a place have one again.
func (r *replay) schedule() bool {
	for progress := true; progress; {
		var left []int
		for _, i := range r.queue {
			if bound := r.bind(i); !bound {
				left = append(left, i)
			}
		}
		progress = len(left) < len(r.queue)
		r.queue = left
	}
	return !slices.ContainsFunc(r.queue, func(i int) bool { return r.nodeOf[i] != none })
}

func (r *replay) bind(task int) (bound bool) {
	nodes := r.feasible(task)
	if len(nodes) == 0 {
		return false
	}
	score := r.policy.score(r.snapshot, task)
	best, highest := nodes[0], score(nodes[0])
	for _, j := range nodes[1:] {
		if s := score(j); s > highest {
			best, highest = j, s
		}
	}
	r.add(task, best, +1)
	return true
}
