package bound

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// This file bounds what tasks add to tardiness and response time by queueing for a resource, beyond what each adds
// if it finishes as early as it can.

// leastWeight keeps the sums clear of the numbers that are too small to be precise.
const leastWeight = 1e-100

// A claim is a load, with what its delay costs.
type claim struct {
	work        float64
	head        float64 // the earliest start
	finish      float64 // the earliest finish
	due, weight float64 // a later finish than due, which is no earlier than finish, costs the weight a nanosecond
}

// A customer is the task, a descendant or the task itself, that a task's delay is likeliest to make late.
type customer struct {
	task int   // None if no descendant is ever due
	lead int64 // the least time from the one's finish to the other's
}

// customersOf returns the customer of each pending task.
func customersOf(m *model.Model) []customer {
	customers := slices.Repeat([]customer{{task: model.None}}, len(m.Tasks))
	due := func(c customer) int64 { return m.Tasks[c.task].Due - c.lead }
	for _, i := range slices.Backward(m.Pending) {
		if m.Tasks[i].DueWeight > 0 {
			customers[i].task = i
			continue
		}
		for _, e := range m.Tasks[i].Children {
			c := customers[e.Task]
			c.lead = min(c.lead+e.Lag+m.Tasks[e.Task].MinTime, model.Horizon)
			if c.task != model.None && (customers[i].task == model.None || due(c) < due(customers[i])) {
				customers[i] = c
			}
		}
	}
	return customers
}

// claims charges each customer's tardiness to one of the loads: the one that is nearest to it.
func (w windows) claims(m *model.Model, customers []customer, loads []load) []claim {
	nearest := map[int]int{} // by customer
	for _, l := range loads {
		c := customers[l.task]
		if other, taken := nearest[c.task]; !taken || c.lead < customers[other].lead {
			nearest[c.task] = l.task
		}
	}

	var claims []claim
	for _, l := range loads {
		own := claim{work: l.time, head: float64(w.head[l.task]), finish: float64(w.finish[l.task])}
		own.due = own.finish
		if c := customers[l.task]; c.task != model.None && nearest[c.task] == l.task {
			costsFrom := max(m.Tasks[c.task].Due, w.finish[c.task])
			own.due = max(own.due, float64(costsFrom-c.lead))
			own.weight = m.Tasks[c.task].DueWeight
		}
		if own.work > 0 && own.weight+m.Weights.Response > leastWeight {
			claims = append(claims, own)
		}
	}
	return claims
}

// queueing returns the highest bound of any one resource.
func (w windows) queueing(m *model.Model, resources []resource) (highest float64) {
	if !m.Weights.Due && m.Weights.Response == 0 {
		return 0
	}
	customers := customersOf(m)
	var all [][]claim
	count := 0
	for _, r := range resources {
		claims := w.claims(m, customers, r.loads)
		sameAsLast := len(all) > 0 && slices.Equal(claims, all[len(all)-1]) // as a cluster of one node is
		if len(claims) > 1 && !sameAsLast {
			all = append(all, claims)
			count += len(claims)
		}
	}
	for _, claims := range all {
		highest = max(highest, pairedTardiness(claims), priceTime(claims, m.Weights.Response, maxPriceWork/count))
	}
	return highest
}

// pairedTardiness is exact for equal tasks. The k-th finish is no earlier than the k shortest tasks take, and it is
// best to pair the finishes with the due times in their order.
func pairedTardiness(claims []claim) float64 {
	claims = slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.weight == 0 })
	if len(claims) == 0 {
		return 0
	}
	lightest, finish := claims[0].weight, claims[0].head
	dues := make([]float64, len(claims))
	for k, c := range claims {
		lightest = min(lightest, c.weight)
		finish = min(finish, c.head)
		dues[k] = c.due
	}
	slices.Sort(dues)
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(a.work, b.work) })

	tardiness := 0.0
	for k, c := range claims {
		finish += c.work
		tardiness += max(finish*(1-floatError)-dues[k], 0)
	}
	return lightest * tardiness
}
