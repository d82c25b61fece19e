package place

// The check behind every plan is a safety net, so in tests nothing may fall into it.
func init() {
	onRejection = func(err error) { panic("the check refused a placement: " + err.Error()) }
}
