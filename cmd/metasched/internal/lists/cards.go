package lists

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// These are as in package place.
const (
	wholeCard = 1000 // in the unit of a share
	maxCards  = 64
)

// gpuOf returns the amount of GPUs among some amounts, which may be zero.
func gpuOf(amounts []amount) amount {
	if k := slices.IndexFunc(amounts, func(a amount) bool { return a.resource == gpu }); k >= 0 {
		return amounts[k]
	}
	return amount{}
}

// deviceDemand takes a demand below 1 for a share of one card, so that it is never split between two.
func deviceDemand(demands []amount) (place.DeviceDemand, error) {
	a := gpuOf(demands)
	switch {
	case isWhole(a.Value):
		return place.DeviceDemand{Count: int(math.Round(a.Value))}, nil
	case a.Value < 1:
		const noise = 1e-9
		return place.DeviceDemand{Count: 1, Share: max(int(math.Ceil(a.Value*wholeCard-noise)), 1)}, nil
	}
	return place.DeviceDemand{},
		fmt.Errorf("%s: gpu is %g, want a whole number of cards, or a share of one", a.origin(), a.Value)
}

func devices(capacities []amount) ([]place.Device, error) {
	a := gpuOf(capacities)
	if !isWhole(a.Value) || a.Value > maxCards {
		return nil, fmt.Errorf("%s: gpu is %g, want a whole number of cards, at most %d", a.origin(), a.Value, maxCards)
	}
	return make([]place.Device, int(math.Round(a.Value))), nil
}

// dealCurrentCards chooses the cards of the tasks that run already, which a list does not give: first fit, with the
// largest shares first.
func (in *input) dealCurrentCards(p place.Problem) error {
	loads := map[string][]int{} // of each card, by node
	for _, n := range p.Nodes {
		loads[n.Name] = make([]int, len(n.Devices))
	}
	var running []int
	for i, t := range p.Tasks {
		if t.Current != "" && t.Devices.Count > 0 {
			running = append(running, i)
		}
	}
	share := func(i int) int { return cmp.Or(p.Tasks[i].Devices.Share, wholeCard) }
	slices.SortStableFunc(running, func(a, b int) int { return share(b) - share(a) })

	for _, i := range running {
		t := &p.Tasks[i]
		load := loads[t.Current]
		if t.Devices.Count > len(load) {
			return in.table.errorf(in.tasks[i].line, "the task needs %d of gpu, but its current node %q has %d",
				t.Devices.Count, t.Current, len(load))
		}
		t.CurrentDevices = firstFit(load, share(i), t.Devices.Count)
		for _, card := range t.CurrentDevices {
			load[card] += share(i)
		}
	}
	return nil
}

// firstFit returns the first count cards that have room for a share, or else those that it overfills least.
func firstFit(load []int, share, count int) []int {
	cards := make([]int, len(load))
	for card := range cards {
		cards[card] = card
	}
	excess := func(card int) int { return max(load[card]+share-wholeCard, 0) }
	slices.SortStableFunc(cards, func(a, b int) int { return excess(a) - excess(b) })
	return cards[:count]
}
