package schedule

import "time"

// settle improves the prices, and the bound, until it is negligibly below enough,
// the prices are as good as they get, or their share of the time is spent.
func (k *market) settle(c clock, enough float64) {
	if k.closes(enough) {
		return
	}
	if k.Objective.Response > 0 {
		k.proveResponse(c)
	}
	if k.hasPairCosts() && k.simpleHorizon() > 0.75*k.horizon {
		k.sweep(c, enough)
	}

	if !k.speedsAlone(c) {
		k.bargain(c, enough)
	}
	if !k.closes(enough) {
		k.listForSearch(c)
	}
}

// speedsAlone reports whether the first prices are already the best: every task pays the same
// on all nodes, and nothing but their time is scarce.
func (k *market) speedsAlone(c clock) bool {
	if k.resources > 0 || k.hasPairCosts() || k.places(k.horizon) < 2*float64(len(k.placed)) {
		return false
	}
	r := k.newRow()
	for step, i := range k.placed {
		k.fill(r, i)
		low, high := infinity, 0.0
		for j, price := range k.time {
			if price > 0 { // a nanosecond either way is rounding
				low, high = min(low, price*(r.times[j]+1)), max(high, price*(r.times[j]-1))
			}
		}
		if high > low*(1+negligibleGap) || c.every(step, len(k.Nodes)) {
			return false
		}
	}
	return true
}

// bargain works in epochs. Each looks at the pairs of all tasks or of a sample, and
// yields a shortlist; then it balances the prices on that shortlist alone. Tasks
// spread themselves over the nodes that cost at most a share blur more than their
// cheapest, which makes loads a smooth function of prices. The blur shrinks as
// the prices come to rest.
func (k *market) bargain(c clock, enough float64) {
	b, timely, blur := newBalancer(k), c.share(pricingShare), firstBlur
	for epoch, pairs := 0, 0.0; epoch < mostEpochs && pairs < pricingPairs; epoch++ {
		began := time.Now()
		tasks, choice := k.sample(epoch, blur)
		if !k.quote(c, tasks, choice) || k.closes(enough) {
			break
		}
		pairs += float64(len(tasks)) * float64(len(k.Nodes))
		drift := b.balance(timely, blur)
		if blur = min(max(blurPerDrift*drift, blur*fastestFocus), blur); blur < lastBlur || !timely.hasRoomFor(time.Since(began)) {
			break
		}
	}
	if !k.closes(enough) {
		b.recount(c, enough)
	}
}

// listForSearch makes the shortlist that a search uses. It returns false if the clock
// expires first.
func (k *market) listForSearch(c clock) bool {
	if k.listed = k.quote(c, k.all, k.searchSelection()); !k.listed {
		return false
	}
	// The level so far may come from a sample of the tasks, whose noise is above a good plan's gap.
	value := 0.0
	for _, i := range k.placed {
		lowest, spent := infinity, 0.0
		for _, c := range k.shortlist.of(i) {
			if pays := k.priced(i, c.node, c.time, c.cost); pays < lowest {
				lowest, spent = pays, k.time[c.node]*k.tilted(c.node, c.time)
			}
		}
		value += spent
	}
	k.level = k.levelOf(value)
	return true
}
