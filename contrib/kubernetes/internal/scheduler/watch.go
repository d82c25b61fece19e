package scheduler

import (
	"context"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	core "k8s.io/client-go/informers/core/v1"
	clientset "k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/metasched/metasched/contrib/kubernetes"
)

// A watcher keeps a copy of the cluster, which may lag behind it.
type watcher struct {
	factory informers.SharedInformerFactory
	core    core.Interface
	cancel  context.CancelFunc
	changes chan struct{} // has a value after a change that may matter to a plan
}

func watch(ctx context.Context, client clientset.Interface) (*watcher, error) {
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithTweakListOptions(func(o *metav1.ListOptions) {
		if o.ResourceVersion == "0" { // which would allow a list from before the last leader's bindings
			o.ResourceVersion = ""
		}
	}))
	w := &watcher{factory: factory, core: factory.Core().V1(), changes: make(chan struct{}, 1)}
	err := errors.Join(
		follow(w, w.core.Pods().Informer(), samePod),
		follow(w, w.core.Nodes().Informer(), sameNode),
		follow(w, w.core.Namespaces().Informer(), func(a, b *corev1.Namespace) bool { return maps.Equal(a.Labels, b.Labels) }),
	)
	if err != nil {
		return nil, err
	}
	ctx, w.cancel = context.WithCancel(ctx)
	factory.Start(ctx.Done())
	return w, nil
}

func follow[T metav1.Object](w *watcher, informer cache.SharedIndexInformer, same func(a, b T) bool) error {
	changed := func(any) {
		select {
		case w.changes <- struct{}{}:
		default:
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(a, b any) {
		if !same(a.(T), b.(T)) {
			changed(b)
		}
	}})
	return errors.Join(err, informer.SetTransform(func(object any) (any, error) {
		if o, ok := object.(T); ok {
			o.SetManagedFields(nil) // much of an object's memory
		}
		return object, nil
	}))
}

// samePod ignores conditions, so that a report does not lead to another plan. A resize shows in the generation, and then in the statuses.
func samePod(a, b *corev1.Pod) bool {
	return a.UID == b.UID && a.Generation == b.Generation && a.Spec.NodeName == b.Spec.NodeName && maps.Equal(a.Labels, b.Labels) &&
		a.Status.Phase == b.Status.Phase && a.Status.NominatedNodeName == b.Status.NominatedNodeName && a.DeletionTimestamp.Equal(b.DeletionTimestamp) &&
		equality.Semantic.DeepEqual(a.Spec, b.Spec) && equality.Semantic.DeepEqual(a.Status.ContainerStatuses, b.Status.ContainerStatuses)
}

func sameNode(a, b *corev1.Node) bool {
	return a == b || a.UID == b.UID && maps.Equal(a.Labels, b.Labels) &&
		equality.Semantic.DeepEqual(a.Spec, b.Spec) && equality.Semantic.DeepEqual(a.Status.Allocatable, b.Status.Allocatable)
}

// synced waits for the first lists, and reports whether they came before ctx ended.
func (w *watcher) synced(ctx context.Context) bool {
	w.factory.WaitForCacheSync(ctx.Done())
	return ctx.Err() == nil
}

func (w *watcher) stop() {
	w.cancel()
	w.factory.Shutdown()
}

// cluster returns new slices of objects that must not be changed. A lister's List never fails.
func (w *watcher) cluster() (c kubernetes.Cluster) {
	c.Nodes, _ = w.core.Nodes().Lister().List(labels.Everything())
	c.Pods, _ = w.core.Pods().Lister().List(labels.Everything())
	c.Namespaces, _ = w.core.Namespaces().Lister().List(labels.Everything())
	return c
}

// unchanged reports whether a node is still as a plan saw it.
func (w *watcher) unchanged(planned *corev1.Node) bool {
	now, err := w.core.Nodes().Lister().Get(planned.Name)
	return err == nil && sameNode(planned, now)
}
