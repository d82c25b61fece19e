package schedule

// An exit is the move of a task from its lane to another of its options.
type exit struct {
	option, to      int32
	out, in, energy float64 // the two sizes, and the change in the options' energy
}

// listExits limits each task to the options of at most the given regret, and those
// up to its own, and lists the exits.
func (w *walker) listExits(most float64) {
	for l := range w.exits {
		w.exits[l] = w.exits[l][:0]
	}
	w.movable = w.movable[:0]
	least := int32(w.market.searchSelection().least)
	for i, at := range w.taken {
		reach := at + 1
		for reach < w.first[i+1] && (w.hints[reach].regret <= most || reach-w.first[i] < least && w.hints[reach].regret < infinity) {
			reach++
		}
		w.reach[i] = reach
		if reach-w.first[i] > 1 {
			w.movable = append(w.movable, int32(i))
			w.addExits(int32(i))
		}
	}
}

func (w *walker) exitTo(from, to int32) exit {
	a, b := &w.hints[from], &w.hints[to]
	return exit{option: to, to: w.options[to].lane, out: a.size, in: b.size, energy: b.energy - a.energy}
}

func (w *walker) addExits(i int32) {
	from := w.taken[i]
	l := w.options[from].lane
	exits := w.exits[l]
	for to := w.first[i]; to < w.reach[i]; to++ {
		if to != from {
			w.exitAt[to] = int32(len(exits))
			exits = append(exits, w.exitTo(from, to))
		}
	}
	w.exits[l] = exits
}

func (w *walker) removeExits(i int32) {
	from := w.taken[i]
	l := w.options[from].lane
	exits := w.exits[l]
	for to := w.first[i]; to < w.reach[i]; to++ {
		if to != from {
			last := exits[len(exits)-1]
			exits[w.exitAt[to]], w.exitAt[last.option] = last, w.exitAt[to]
			exits = exits[:len(exits)-1]
		}
	}
	w.exits[l] = exits
}
