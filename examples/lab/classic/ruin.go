package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// The mean number of customers that a move takes out, and the most from one route.
const meanRemoved, longestString = 10, 10

// A ruinWalker takes strings of customers out of neighbouring routes, and puts them back where they add least
// (Christiaens and Vanden Berghe, 2020). It makes each move on a second plan, and then copies the routes that
// have changed from one plan to the other.
type ruinWalker struct {
	current, proposed *plan
	changed           []int // the routes in which the two differ
	removed           []int
}

func newRuinWalker(p *plan) *ruinWalker {
	w := &ruinWalker{current: p, proposed: p.newPlan()}
	for k := range p.routes {
		w.change(k)
	}
	w.copyChanges(w.proposed, w.current)
	return w
}

func (w *ruinWalker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	p := w.proposed
	w.copyChanges(p, w.current)
	w.ruin(rng)
	w.sortRemoved(rng)
	for _, customer := range w.removed {
		k, at := p.cheapestPlace(rng, customer)
		p.setRoute(k, slices.Insert(p.routes[k].stops, at, customer))
		w.change(k)
	}
	return float64(p.length - w.current.length), true
}

// ruin takes a string out of each of the routes that come nearest to a random customer.
func (w *ruinWalker) ruin(rng *rand.Rand) {
	p := w.proposed
	customers := len(p.distances) - 1
	longest := min(longestString, 2*float64(customers)/float64(p.vehicles)) // about half the vehicles are in use
	strings := 1 + int(rng.Float64()*(4*meanRemoved/(1+longest)-1))
	w.removed = w.removed[:0]
	for _, customer := range p.nearest[1+rng.IntN(customers)] {
		if len(w.changed) == strings {
			return
		}
		if k := p.routeOf[customer]; !slices.Contains(w.changed, k) {
			w.removeString(rng, k, customer, longest)
			w.change(k)
		}
	}
}

// removeString takes a string round a customer out of a route. Half the time it spares some stops within it.
func (w *ruinWalker) removeString(rng *rand.Rand, k, customer int, longest float64) {
	const spareMoreOdds = 0.9
	stops := w.proposed.routes[k].stops
	count := 1 + int(rng.Float64()*min(float64(len(stops)), longest))
	spared := 0
	if count > 1 && rng.IntN(2) == 0 {
		for count+spared < len(stops) && (spared == 0 || rng.Float64() < spareMoreOdds) {
			spared++
		}
	}

	at, span := slices.Index(stops, customer), count+spared
	earliest, latest := max(at-span+1, 0), min(at, len(stops)-span)
	first := earliest + rng.IntN(latest-earliest+1)
	firstSpared := first + rng.IntN(count)

	w.removed = append(w.removed, stops[first:firstSpared]...)
	w.removed = append(w.removed, stops[firstSpared+spared:first+span]...)
	stops = slices.Delete(stops, firstSpared+spared, first+span)
	w.proposed.setRoute(k, slices.Delete(stops, first, firstSpared))
}

// sortRemoved draws the order in which the customers go back: any, by demand, or by distance from the depot.
func (w *ruinWalker) sortRemoved(rng *rand.Rand) {
	removed, demands, fromDepot := w.removed, w.current.demands, w.current.distances[0]
	switch draw := rng.IntN(11); {
	case draw < 4:
		rng.Shuffle(len(removed), func(i, j int) { removed[i], removed[j] = removed[j], removed[i] })
	case draw < 8:
		slices.SortFunc(removed, func(a, b int) int { return cmp.Compare(demands[b], demands[a]) })
	case draw < 10:
		slices.SortFunc(removed, func(a, b int) int { return cmp.Compare(fromDepot[b], fromDepot[a]) })
	default:
		slices.SortFunc(removed, func(a, b int) int { return cmp.Compare(fromDepot[a], fromDepot[b]) })
	}
}

func (w *ruinWalker) change(k int) {
	if !slices.Contains(w.changed, k) {
		w.changed = append(w.changed, k)
	}
}

func (w *ruinWalker) copyChanges(to, from *plan) {
	for _, k := range w.changed {
		to.setRoute(k, append(to.routes[k].stops[:0], from.routes[k].stops...))
	}
	w.changed = w.changed[:0]
}

func (w *ruinWalker) Accept()        { w.copyChanges(w.current, w.proposed) }
func (w *ruinWalker) Cost() float64  { return float64(w.current.length) }
func (w *ruinWalker) CopyTo(x []int) { w.current.encode(x) }

func (w *ruinWalker) Violation() (current, proposed float64) {
	return float64(w.current.overload), float64(w.proposed.overload)
}
