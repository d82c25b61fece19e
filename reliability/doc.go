// Package reliability says how likely tasks are to finish on machines that
// fail, how long they take when failures can be recovered, and how to estimate
// failure rates from a machine's history.
//
// Times are float64 in any one unit, and rates are per that unit. Failures
// arrive at a constant rate, independently of each other. Every function is
// pure and safe for concurrent use.
//
// # Predicting
//
// Describe a [Node] and ask it about a task:
//
//	node := reliability.Node{FailureRate: 0.1, Recoverable: 0.6, RepairTime: 2}
//	outcome := node.Attempt(10)
//	fmt.Println(math.Exp(outcome.LogSuccess), outcome.Time)
//
// A [Placement] adds waiting and a transfer over a [Link]. [Job] combines tasks
// that must all succeed, and [Outcome.Cost] weighs risk against time.
// Probabilities of success are kept as logarithms, which neither underflow for a
// large job nor round to 1 for a safe task. [Reliability], [Unreliability],
// [Hazard] and [FailureCount] are the plain formulas underneath.
//
// # Estimating
//
// A [Tally] counts events over the time in which they could have happened. Keep
// one as work completes, or let [Observe] make it from a list of outages. Most
// nodes fail too rarely for their own tally to say much, so add the fleet's
// [Prior] to it:
//
//	prior, err := reliability.Prior(fleet)
//	...
//	rate, err := fleet[i].Add(prior).Rate()
//
// # Invalid input
//
// No function returns NaN as a probability, a time, a cost or a rate. Most
// return an error that matches [ErrInvalid]. Those meant for inner loops
// ([Node.Attempt], [Link.LogSuccess], [Outcome.Cost], [Outcome.Desirability])
// treat invalid input as a task that never succeeds; call Validate once
// beforehand to learn the cause.
//
// # Source
//
// The model follows Xing and Qin's paper on trust-based MapReduce scheduling
// with failure recovery (ACOSA). The available text lacks its displayed
// equations. A formula marked "reconstructed" is ours, made from the prose and
// the standard form; one marked "repaired" departs from the paper on purpose.
// The estimators are standard statistics and are not in the paper.
package reliability
