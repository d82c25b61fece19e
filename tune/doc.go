// Package tune makes a costly [metasched.Problem] of named settings, such as those of a job, a service or a model.
//
//	space, err := tune.NewSpace([]tune.Setting{
//		tune.Int("threads", 1, 64),
//		tune.Log("cacheMB", 16, 4096),
//		tune.Choice("codec", "none", "lz4", "zstd"),
//	})
//	problem := space.Problem(loadTest, metasched.Costly{Journal: "tune.journal", Async: true})
//	result, err := sa.Solver{}.Solve(ctx, problem, metasched.Options{Evaluations: 100, Workers: 8})
//	fmt.Println(space.Decode(result.Best), result.Cost)
//
// The journal records the settings too, so [ReadJournal] gives its trials by name. A search with another seed or other
// ranges can start from them.
package tune
