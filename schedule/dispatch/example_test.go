package dispatch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A reduce stage follows a map stage, in slots of its own.
func Example() {
	d, err := dispatch.New(dispatch.Settings{})
	check(err)
	now := time.Unix(0, 0)
	check(d.Join(now, dispatch.Node{Name: "n1", Pools: map[string]int{"map": 1, "reduce": 1}}))
	check(d.Submit(now, dispatch.Job{Name: "count", Kind: "count", Pool: "map", Tasks: make([]dispatch.Task, 2)}))

	for {
		attempt, ok, err := d.Pull(now, "n1")
		check(err)
		if !ok {
			break
		}
		fmt.Printf("%s task %d, predicted %v\n", attempt.Job, attempt.Task, attempt.Predicted)
		now = now.Add(30 * time.Second)
		receipt, err := d.Succeed(now, attempt.ID)
		check(err)
		if receipt.Ended && receipt.Job.Name == "count" {
			check(d.Submit(now, dispatch.Job{Name: "sum", Kind: "sum", Pool: "reduce", Tasks: make([]dispatch.Task, 1)}))
		}
	}
	// Output:
	// count task 0, predicted 1s
	// count task 1, predicted 30s
	// sum task 0, predicted 1s
}

func ExampleDispatcher_Expire() {
	d, err := dispatch.New(dispatch.Settings{Expiry: 30 * time.Second})
	check(err)
	now := time.Unix(0, 0)
	check(d.Join(now, dispatch.Node{Name: "n1"}))
	check(d.Submit(now, dispatch.Job{Name: "backup", Tasks: make([]dispatch.Task, 1)}))
	attempt, _, err := d.Pull(now, "n1")
	check(err)

	now = now.Add(time.Minute)
	nodes, lost := d.Expire(now)
	fmt.Println("expired:", nodes, "lost:", len(lost), "queued:", d.Snapshot().Jobs[0].Queued)

	_, err = d.Succeed(now, attempt.ID)
	fmt.Println("too late:", errors.Is(err, dispatch.ErrStaleAttempt))
	// Output:
	// expired: [n1] lost: 1 queued: 1
	// too late: true
}

// The plan gives one node the two long tasks and the other the three short ones.
func ExampleDispatcher_Plan() {
	d, err := dispatch.New(dispatch.Settings{})
	check(err)
	now := time.Unix(0, 0)
	check(d.Join(now, dispatch.Node{Name: "n1"}))
	check(d.Join(now, dispatch.Node{Name: "n2"}))
	long, short := dispatch.Task{Duration: 3 * time.Minute}, dispatch.Task{Duration: 2 * time.Minute}
	check(d.Submit(now, dispatch.Job{Name: "render", Tasks: []dispatch.Task{long, long, short, short, short}}))

	planned, err := d.Plan(context.Background(), now)
	check(err)
	nodes := d.Snapshot().Nodes
	fmt.Println(planned, "planned:", min(nodes[0].Planned, nodes[1].Planned), "and", max(nodes[0].Planned, nodes[1].Planned))
	// Output:
	// 5 planned: 2 and 3
}

func ExampleRestore() {
	settings := dispatch.Settings{}
	d, err := dispatch.New(settings)
	check(err)
	now := time.Unix(0, 0)
	check(d.Join(now, dispatch.Node{Name: "n1"}))
	check(d.Submit(now, dispatch.Job{Name: "backup", Tasks: make([]dispatch.Task, 1)}))
	attempt, _, err := d.Pull(now, "n1")
	check(err)
	var file bytes.Buffer
	check(d.Save(&file))

	// The master is down for an hour, while the node works on.
	now = now.Add(time.Hour)
	d, err = dispatch.Restore(&file, settings)
	check(err)
	expired, _ := d.Expire(now)
	receipt, err := d.Succeed(now, attempt.ID)
	check(err)
	fmt.Println(len(expired), "expired;", receipt.Job.Name, receipt.Job.State)
	// Output: 0 expired; backup succeeded
}
