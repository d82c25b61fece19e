package batch

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Choose returns the pod's planned node, if that is accepted. A hard spread accepts a plan's nodes only in some
// orders, so a pod that is refused may exchange its node with a replica. Otherwise Choose returns "", and the plan
// for the pod is dropped. Only one goroutine may call it at a time.
func (p *Planner) Choose(pod *corev1.Pod, accepts func(node string) bool) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.entries[pod.UID]
	if own == nil || own.node == "" {
		return ""
	}
	refused := map[string]bool{}
	for _, e := range slices.Concat([]*entry{own}, own.replicas) {
		node := e.node
		if node == "" || e.assumed || refused[node] {
			continue
		}
		p.mu.Unlock() // the scheduling queue must not wait for the filters
		accepted := accepts(node)
		p.mu.Lock()
		if accepted {
			e.node = own.node
			own.node = node
			return node
		}
		refused[node] = true
	}
	own.node = ""
	return ""
}

// kindOf is equal for pods that have a hard spread and can take each other's places. It is "" without such a spread.
func kindOf(pod *corev1.Pod) string {
	var kind []string
	for _, spread := range pod.Spec.TopologySpreadConstraints {
		if spread.WhenUnsatisfiable == corev1.DoNotSchedule {
			kind = append(kind, spread.String())
		}
	}
	if kind == nil {
		return ""
	}
	for _, container := range pod.Spec.Containers {
		kind = append(kind, container.Resources.String())
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		kind = append(kind, string(owner.UID))
	}
	return fmt.Sprint(pod.Namespace, kind)
}
