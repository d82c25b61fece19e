package batch

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/schedule/place"
)

// Plan returns the nodes for a request's pods that keep their rules, hard and soft, on the fewest nodes.
// Reaches is [kubernetes.Options.Reaches].
func Plan(
	ctx context.Context, request Request, cluster kubernetes.Cluster, reaches func(*corev1.Pod, *corev1.Node) bool,
) (map[types.UID]string, error) {
	asked := map[types.UID]bool{}
	for _, pod := range request.Pods {
		asked[pod.UID] = true
	}
	cluster.Pods = withNodes(cluster.Pods, request.Taken)
	conversion := kubernetes.Convert(cluster, kubernetes.Options{
		Schedules: func(pod *corev1.Pod) bool { return asked[pod.UID] && pod.Status.NominatedNodeName == "" },
		Reaches:   reaches,
		Price:     func(*corev1.Node) float64 { return 1 },
	})
	moreToCome := len(request.Pods) < len(cluster.Nodes)
	if moreToCome {
		spareRareNodes(conversion.Problem.Nodes)
	}
	plan, err := place.Solve(ctx, conversion.Problem, nil, metasched.Options{Time: request.Time})
	if err != nil {
		return nil, err
	}

	nodes := map[types.UID]string{}
	for i, j := range plan.Assignment {
		if pod := conversion.Pods[i]; j >= 0 && pod.Spec.NodeName == "" {
			nodes[pod.UID] = conversion.Nodes[j].Name
		}
	}
	return nodes, nil
}

// withNodes returns the pods, with copies that are bound in place of those that have taken a node.
func withNodes(pods []*corev1.Pod, taken map[types.UID]string) []*corev1.Pod {
	pods = slices.Clone(pods)
	for i, pod := range pods {
		if pod.Spec.NodeName == "" && taken[pod.UID] != "" {
			bound := *pod
			bound.Spec.NodeName = taken[pod.UID]
			pods[i] = &bound
		}
	}
	return pods
}
