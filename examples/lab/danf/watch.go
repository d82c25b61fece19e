package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// watch prints this machine's load every second, raw and through both filters.
func watch(ctx context.Context, out io.Writer, source loadmodel.Source, duration time.Duration) error {
	const cpuWeight = 0.8
	var filter loadmodel.Filter
	var printed float64
	first := true
	for second := range duration/time.Second + 1 {
		if second > 0 {
			time.Sleep(time.Second)
		}
		// The first call returns nothing: processor use needs two readings.
		samples, err := source.Sample(ctx, []string{"localhost"})
		if err != nil {
			return err
		}
		for _, sample := range samples {
			load, err := loadmodel.NodeLoad(sample.Usage, cpuWeight)
			if err != nil {
				return err
			}
			filtered, err := filter.Update(load)
			if err != nil {
				return err
			}
			if first {
				fmt.Fprintln(out, "second    cpu  memory   load  filtered  as printed")
				printed, first = load, false
			}
			printed = loadmodel.PrintedEquation4(printed, load)
			fmt.Fprintf(out, "%6d  %5.3f  %6.3f  %5.3f  %8.3f  %10.3f\n",
				second, sample.Usage.CPU, sample.Usage.Memory, load, filtered, printed)
		}
	}
	return nil
}
