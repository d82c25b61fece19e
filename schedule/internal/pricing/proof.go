package pricing

// prove raises the bounds to what the current prices show.
//
// Take any plan, with makespan C and pair costs P. Its tasks pay at least the sum of
// their cheapest prices. They pay for no more resources than there is room for, and
// for no more time than nodes have before C. With V the first sum less the price of
// all room,
//
//	P ≥ V − supply(C),  and also  P ≥ the sum of the lowest costs.
//
// The objective is thus at least weight·C + max(those two). That is concave in C up
// to the point where the two meet, and rises beyond it, so its minimum lies at the
// makespan bound or next to that point.
func (r *relaxation) prove() {
	m := r.model
	grid := r.bounds.grid
	var value, lowestCosts float64
	for _, i := range r.placed {
		value += r.cheapest[i]
		lowestCosts += r.lowestCost[i]
	}
	value *= 1 - Rounding/100 // the subtractions below may cancel most digits
	for at, price := range r.prices.resource {
		value -= price * resourceSupply(m, at)
	}

	bound := r.minObjective(value, lowestCosts)
	r.lastProved = bound - lowestCosts
	if r.cutoff.time < r.deadline { // all that holds only for plans that end by the cutoff
		bound = min(bound, m.Makespan*grid.after(r.cutoff.time)+lowestCosts)
	}

	r.bounds.raiseObjective(bound)
	if !m.HasCosts && m.Makespan > 0 {
		r.bounds.raiseMakespan(grid.roundUp(bound / m.Makespan))
	}
}

// minObjective returns the minimum over C that [relaxation.prove] describes. value is V.
func (r *relaxation) minObjective(value, lowestCosts float64) float64 {
	m := r.model
	b := &r.bounds
	var meet float64
	if r.prices.surrogates == nil {
		meet = b.grid.roundUp(r.prices.makespanFor(m.Slots, value-lowestCosts))
	} else { // there are no pair costs
		meet = b.grid.first(b.makespan, func(makespan float64) bool {
			return r.prices.ofSurrogateSupply(m, makespan)*(1+Rounding) >= value
		})
	}
	atMeet := m.Makespan * max(meet, b.makespan)
	if !m.HasCosts { // with P = 0, no smaller C will do
		return atMeet
	}

	objectiveAt := func(makespan float64) float64 {
		makespan = max(makespan, b.makespan)
		supply, _ := r.prices.ofSupply(m.Slots, makespan)
		return m.Makespan*makespan + max(lowestCosts, value-supply)
	}
	// The last term is not objectiveAt(meet): rounding may leave meet a little short, where steep prices
	// would add much.
	return min(objectiveAt(b.makespan), objectiveAt(meet-b.grid.unit), atMeet+lowestCosts)
}
