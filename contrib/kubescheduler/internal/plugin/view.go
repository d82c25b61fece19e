package plugin

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubescheduler/internal/batch"
)

// A view reads the cluster from the scheduler's informers. Unlike the scheduler's snapshot, any goroutine may use it.
type view struct {
	nodes, pods, namespaces, daemonSets, services cache.SharedIndexInformer

	// succeeded has the members of gangs that have ended well, which the scheduler's own informer leaves out.
	succeeded cache.SharedIndexInformer

	claims  corelisters.PersistentVolumeClaimLister
	volumes corelisters.PersistentVolumeLister

	// The names of the indices of pods. Each profile has its own.
	byGang, byDaemonNode string
}

func newView(profile framework.Framework) (*view, error) {
	factory := profile.SharedInformerFactory()
	core := factory.Core().V1()
	v := &view{
		nodes:        core.Nodes().Informer(),
		pods:         core.Pods().Informer(),
		namespaces:   core.Namespaces().Informer(),
		daemonSets:   factory.Apps().V1().DaemonSets().Informer(),
		services:     core.Services().Informer(),
		claims:       core.PersistentVolumeClaims().Lister(),
		volumes:      core.PersistentVolumes().Lister(),
		byGang:       profile.ProfileName() + "/gang",
		byDaemonNode: profile.ProfileName() + "/daemonNode",
	}
	v.succeeded = coreinformers.NewFilteredPodInformer(profile.ClientSet(), metav1.NamespaceAll, 0,
		cache.Indexers{v.byGang: indexBy(gangOf)},
		func(options *metav1.ListOptions) {
			options.LabelSelector = kubernetes.GangLabel
			options.FieldSelector = "status.phase=" + string(corev1.PodSucceeded)
		})
	return v, v.pods.AddIndexers(cache.Indexers{v.byGang: indexBy(gangOf), v.byDaemonNode: indexBy(daemonNode)})
}

// indexBy leaves out the pods whose key is "".
func indexBy(keyOf func(*corev1.Pod) string) cache.IndexFunc {
	return func(object any) ([]string, error) {
		if key := keyOf(object.(*corev1.Pod)); key != "" {
			return []string{key}, nil
		}
		return nil, nil
	}
}

// start reports whether the view was filled before the context ended.
func (v *view) start(ctx context.Context) bool {
	go v.succeeded.RunWithContext(ctx)
	return cache.WaitForCacheSync(ctx.Done(), v.nodes.HasSynced, v.pods.HasSynced, v.namespaces.HasSynced,
		v.daemonSets.HasSynced, v.services.HasSynced, v.succeeded.HasSynced)
}

func typed[T any](objects []any) []*T {
	result := make([]*T, len(objects))
	for i, object := range objects {
		result[i] = object.(*T)
	}
	return result
}

func list[T any](informer cache.SharedIndexInformer) []*T {
	return typed[T](informer.GetStore().List())
}

func indexed(informer cache.SharedIndexInformer, index, key string) []*corev1.Pod {
	objects, _ := informer.GetIndexer().ByIndex(index, key) // it fails only for an index that does not exist
	return typed[corev1.Pod](objects)
}

// daemonsOf returns the pods that DaemonSets have made for a node, bound or not.
func (v *view) daemonsOf(node string) []*corev1.Pod {
	return indexed(v.pods, v.byDaemonNode, node)
}

// members returns the pods of a gang that wait, run or have succeeded.
func (v *view) members(gang string) []*corev1.Pod {
	members := slices.DeleteFunc(indexed(v.pods, v.byGang, gang), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil
	})
	return v.withSucceeded(members, indexed(v.succeeded, v.byGang, gang))
}

// withSucceeded adds succeeded pods to a list, unless that has yet to learn of their end.
func (v *view) withSucceeded(pods, succeeded []*corev1.Pod) []*corev1.Pod {
	for _, pod := range succeeded {
		if v.current(pod) == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

// current returns the latest version of a pod, or nil if it has ended or is gone.
func (v *view) current(pod *corev1.Pod) *corev1.Pod {
	object, exists, _ := v.pods.GetStore().Get(pod) // it fails only for an object without a name
	if !exists || object.(*corev1.Pod).UID != pod.UID {
		return nil
	}
	return object.(*corev1.Pod)
}

// waiting reports whether a pod still exists and has no node.
func (v *view) waiting(pod *corev1.Pod) bool {
	current := v.current(pod)
	return current != nil && current.Spec.NodeName == ""
}

func (v *view) plan(ctx context.Context, request batch.Request) (map[types.UID]string, error) {
	cluster := kubernetes.Cluster{
		Nodes:      list[corev1.Node](v.nodes),
		Pods:       v.withSucceeded(list[corev1.Pod](v.pods), list[corev1.Pod](v.succeeded)),
		Namespaces: list[corev1.Namespace](v.namespaces),
		DaemonSets: list[appsv1.DaemonSet](v.daemonSets),
		Services:   list[corev1.Service](v.services),
	}
	return batch.Plan(ctx, request, cluster, v.reaches)
}

// reaches reports whether a node can mount the volumes that a pod's claims are bound to. Whether other claims can be
// met there is left to the stock filters.
func (v *view) reaches(pod *corev1.Pod, node *corev1.Node) bool {
	for _, source := range pod.Spec.Volumes {
		if source.PersistentVolumeClaim == nil {
			continue
		}
		claim, err := v.claims.PersistentVolumeClaims(pod.Namespace).Get(source.PersistentVolumeClaim.ClaimName)
		if err != nil {
			return false
		}
		bound, err := v.volumes.Get(claim.Spec.VolumeName)
		if err == nil && volume.CheckNodeAffinity(bound, node.Labels) != nil {
			return false
		}
	}
	return true
}
