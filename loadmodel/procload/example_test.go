package procload_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/metasched/metasched/loadmodel/procload"
)

// The files here stand in for /proc, which the zero Source reads.
func ExampleSource() {
	proc := fstest.MapFS{"meminfo": {Data: []byte("MemTotal: 8000 kB\nMemAvailable: 6000 kB\n")}}
	source := procload.Source{Proc: proc}
	for _, stat := range []string{"cpu 100 0 0 100 0 0 0 0", "cpu 160 0 0 140 0 0 0 0"} {
		proc["stat"] = &fstest.MapFile{Data: []byte(stat)}
		samples, err := source.Sample(context.Background(), []string{"localhost"})
		if err != nil {
			log.Fatal(err)
		}
		for _, sample := range samples {
			fmt.Printf("%s CPU %v, memory %v\n", sample.Node, sample.Usage.CPU, sample.Usage.Memory)
		}
	}
	// Output: localhost CPU 0.6, memory 0.25
}
