// Package temporal spreads the evaluations of a search over the workers of a Temporal service.
//
// The two sides share an [ID]. Each machine runs a worker from [NewWorker], and the search sets
// Problem.Evaluate to the method of an [Evaluator].
//
// A call's vectors are cut into batches. Each batch is a workflow, and each vector an activity, so no
// history grows with a call or a search. A workflow's ID is a hash of its vectors, under the cost's ID. So a
// search that is run again joins the workflows that it began, for as long as the namespace retains them.
//
// Each ID has the task queue metasched/NAME/VERSION. Under Temporal's Worker Versioning with no default behaviour,
// workflows are pinned. A value of a vector takes one byte below 128, two below 16,384 and three below 2,097,152. The
// server's history grows by about five events for each evaluation.
package temporal
