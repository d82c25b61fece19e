package scheduler

import (
	"context"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// Lead is [Run] for as long as this process holds the lease of the scheduler's name in a namespace. If it loses that, as when
// the API server is away, it stands again.
//
// It never hands the lease over early, so the next leader begins only after any binding that is on its way has ended.
func Lead(ctx context.Context, config Config, namespace string, lease time.Duration) error {
	host, _ := os.Hostname() // only for people to read
	for ctx.Err() == nil {
		terms := make(chan context.Context, 1)
		elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: config.Name}, Client: config.Client.CoordinationV1(),
				LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
			},
			LeaseDuration: lease, RenewDeadline: lease / 2, RetryPeriod: lease / 10,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { terms <- term }, OnStoppedLeading: func() {}},
		})
		if err != nil {
			return err
		}
		campaign, cancel := context.WithCancel(ctx)
		go func() {
			elector.Run(campaign)
			cancel()
		}()
		select {
		case term := <-terms:
			config.Log.Info("leading")
			err = Run(term, config)
		case <-campaign.Done():
		}
		if cancel(); err != nil {
			return err
		}
	}
	return nil
}
