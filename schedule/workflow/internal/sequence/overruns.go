package sequence

// overruns sums by how much tasks finish after their limits. The count keeps rounding from hiding that none does.
type overruns struct {
	count int
	sum   float64
}

// add enters a task's lateness with the sign 1, or takes it out with −1.
func (o *overruns) add(lateness int64, sign int) {
	if lateness > 0 {
		o.count += sign
		o.sum += float64(sign) * float64(lateness)
	}
}

func (o overruns) total() float64 {
	if o.count == 0 {
		return 0
	}
	return max(o.sum, 1)
}
