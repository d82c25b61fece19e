package metasched

// A LocalSearch improves one state at a time. It works in slices, so that its caller can keep to a budget, report
// progress, and give the same result with any number of workers. One goroutine uses it at a time.
//
// For a [Problem], the states are vectors. Package ls also drives searches over states of any other type.
type LocalSearch[S any] interface {
	// Begin starts a new search from a state, which it must neither change nor keep.
	Begin(from S)

	// Advance goes on for about so many evaluations, at least 1. An evaluation is any piece of work that takes
	// about as long as scoring a state. Advance returns how many it has spent, with the work of Begin, and
	// whether the search has ended. If it has not, the next call goes on where this one left off.
	Advance(evaluations int64) (spent int64, ended bool)

	// Best returns the best state since Begin, and its cost without any penalty. It is called after
	// Advance. The caller does not change the state, which need stay valid only until the next Begin or Advance.
	Best() (best S, cost float64)
}
