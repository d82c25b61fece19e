package slurm

import "regexp"

// release2605 gave nodes a SuspendTime of their own, and squeue the column Exclusive.
const release2605 = "26.05"

var release = regexp.MustCompile(`\b\d\d\.\d\d\b`)

// isAtLeast reports whether a version, such as "slurm-wlm 22.05.8", is of a release or a later one.
func isAtLeast(version, least string) bool { return release.FindString(version) >= least }
