package consolidate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/schedule/place"
)

// none stands for no node, and for no domain.
const none = -1

// A cluster is a conversion in which the waiting pods that fit have been given a node. Tasks and nodes are indices.
type cluster struct {
	kubernetes.Conversion
	*ruleIndex

	waiting   []int   // the tasks whose pods are not bound
	nodeOf    []int   // by task
	residents [][]int // by node: its tasks, other than daemons

	stranded map[*corev1.Pod]bool // the bound pods with claims, which may be tied to their nodes

	resources []string
	total     []float64 // by resource: the capacity of all nodes
	demand    [][]int64 // by task and resource
	free      [][]int64 // by node and resource; below 0 if the node is overfull
}

func newCluster(ctx context.Context, objects kubernetes.Cluster, options Options) (*cluster, error) {
	c := &cluster{stranded: map[*corev1.Pod]bool{}}
	c.Conversion = kubernetes.Convert(objects, kubernetes.Options{
		MaxMoves:  options.MaxMoves,
		Price:     options.Price,
		Schedules: func(pod *corev1.Pod) bool { return pod.Status.NominatedNodeName == "" },
		Reaches: func(pod *corev1.Pod, _ *corev1.Node) bool {
			c.stranded[pod] = pod.Spec.NodeName != ""
			return !c.stranded[pod]
		},
	})
	c.closeNominatedNodes(objects.Pods)
	if err := c.placeWaiting(ctx); err != nil {
		return nil, err
	}

	c.residents = make([][]int, len(c.Nodes))
	for i, j := range c.nodeOf {
		if j != none && !c.Problem.Tasks[i].Daemon {
			c.residents[j] = append(c.residents[j], i)
		}
	}
	c.ruleIndex = newRuleIndex(&c.Problem)
	c.countResources()
	return c, nil
}

// mustStay reports whether a task keeps its node in use. A pod that tolerates a cordon might come back.
func (c *cluster) mustStay(task int) bool {
	t, pod := &c.Problem.Tasks[task], c.Pods[task]
	cordon := &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	mightReturn := helpers.TolerationsTolerateTaint(pod.Spec.Tolerations, cordon)
	return t.Current == "" || t.Pin != "" || c.stranded[pod] || mightReturn
}

// closeNominatedNodes leaves alone the nodes on which the scheduler is making room for a pod.
func (c *cluster) closeNominatedNodes(pods []*corev1.Pod) {
	nominated := map[string]bool{}
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			nominated[pod.Status.NominatedNodeName] = true
		}
	}
	for j, node := range c.Nodes {
		c.Problem.Nodes[j].Closed = nominated[node.Name]
	}
}

func (c *cluster) placeWaiting(ctx context.Context) error {
	p := c.Problem
	p.Objective.MaxMoves = 0
	plan, err := place.Solve(ctx, p, nil, metasched.Options{Evaluations: evaluations})
	if err != nil {
		return err
	}
	c.nodeOf = plan.Assignment
	for i, j := range c.nodeOf {
		asGoodAsBound := p.Tasks[i].Daemon && j != none // it has one node, and a cordon does not stop it
		if p.Tasks[i].Current == "" && !asGoodAsBound {
			c.waiting = append(c.waiting, i)
		}
	}
	return nil
}

func (c *cluster) countResources() {
	for i := range c.Problem.Tasks {
		for name := range c.Problem.Tasks[i].Demand {
			if !slices.Contains(c.resources, name) {
				c.resources = append(c.resources, name)
			}
		}
	}
	slices.Sort(c.resources)
	vector := func(amounts map[string]int64) []int64 {
		v := make([]int64, len(c.resources))
		for r, name := range c.resources {
			v[r] = amounts[name]
		}
		return v
	}

	c.total = make([]float64, len(c.resources))
	for j, node := range c.Problem.Nodes {
		c.free = append(c.free, vector(node.Capacity))
		for r, amount := range c.free[j] {
			c.total[r] += float64(amount)
		}
	}
	for i, j := range c.nodeOf {
		c.demand = append(c.demand, vector(c.Problem.Tasks[i].Demand))
		if j != none {
			addTo(c.free[j], c.demand[i], -1)
		}
	}
}

func (c *cluster) price(node int) float64 { return *c.Problem.Nodes[node].Cost }

// isOptional reports whether the cluster would save something without a node, and has not promised it to a pod.
func (c *cluster) isOptional(node int) bool {
	return c.price(node) > 0 && !c.Problem.Nodes[node].Closed
}

func (c *cluster) isIdle(node int) bool { return c.isOptional(node) && len(c.residents[node]) == 0 }

// accepts reports whether a node would take a task if it were empty and large enough.
func (c *cluster) accepts(task, node int) bool {
	return !c.Problem.Nodes[node].Closed && (c.Problem.Refusal == nil || c.Problem.Refusal(task, node) == "")
}

func (c *cluster) tasksOn(nodes []int) (tasks []int) {
	for _, j := range nodes {
		tasks = append(tasks, c.residents[j]...)
	}
	return tasks
}

func addTo(sum, amounts []int64, sign int64) {
	for r, amount := range amounts {
		sum[r] += sign * amount
	}
}

func fits(demand, free []int64) bool {
	for r, amount := range demand {
		if amount > 0 && amount > free[r] {
			return false
		}
	}
	return true
}
