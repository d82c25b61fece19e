package dispatch

// outcomes remembers how the latest jobs ended, for a job that is submitted just after its parent has.
type outcomes struct {
	list   []*outcome // oldest first
	byName map[string]*outcome
}

type outcome struct {
	name  string
	state State
	at    float64
}

const mostOutcomes = 100_000

// add also forgets what ended before a time.
func (o *outcomes) add(latest outcome, before float64) {
	for len(o.list) >= mostOutcomes || len(o.list) > 0 && o.list[0].at < before {
		oldest := o.list[0]
		if o.byName[oldest.name] == oldest {
			delete(o.byName, oldest.name)
		}
		o.list = without(o.list, oldest)
	}
	if o.byName == nil {
		o.byName = map[string]*outcome{}
	}
	o.list = append(o.list, &latest)
	o.byName[latest.name] = &latest
}
