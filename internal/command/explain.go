package command

import (
	"fmt"
	"regexp"
	"strings"
)

// maxDetail is how much of the end of a failed program's output goes into the error.
const maxDetail = 400

// A Java program fails with an exception, and then pages of stack frames.
var (
	exceptionLine = regexp.MustCompile(`(?m)^(Exception in thread |[\w.$]+(Exception|Error)\b).*`)
	stackFrame    = regexp.MustCompile(`(?m)^\s+(at \S+\(.*\)|\.\.\. \d+ more)\r?$\n?`)
)

// explain adds to err the end of the output, and the first exception if that came earlier.
func explain(err error, output string) error {
	output = strings.TrimSpace(stackFrame.ReplaceAllString(output, ""))
	if output == "" {
		return err
	}
	cut := max(0, len(output)-maxDetail)
	detail := output[cut:]
	if at := exceptionLine.FindStringIndex(output); at != nil && at[0] < cut {
		detail = output[at[0]:min(at[1], at[0]+maxDetail)] + " ... " + output[max(cut, at[1]):]
	}
	return fmt.Errorf("%w: %q", err, detail)
}
