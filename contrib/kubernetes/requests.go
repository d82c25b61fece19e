package kubernetes

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resources "k8s.io/component-helpers/resource"
)

// mostAmount is the most that a task may demand. A capacity stays below it, so a request that is cut off there
// fits no node.
const mostAmount = 1 << 50

// requests returns what a pod holds, in thousandths of a core and otherwise in whole units. While it is being
// resized, that is the larger size.
func requests(pod *corev1.Pod) map[string]int64 {
	demand := map[string]int64{}
	add := func(list corev1.ResourceList) {
		for name, quantity := range list {
			demand[string(name)] = min(demand[string(name)]+amount(name, quantity, mostAmount), mostAmount)
		}
	}
	if requestsAddUp(pod) {
		for k := range pod.Spec.Containers {
			add(pod.Spec.Containers[k].Resources.Requests)
		}
	} else {
		add(resources.PodRequests(pod, resources.PodResourcesOptions{UseStatusResources: true}))
	}
	demand[string(corev1.ResourcePods)] = 1
	return demand
}

// requestsAddUp reports whether a pod holds just the sum of its containers' requests. Most do, and that sum is several
// times as quick to find as the general answer.
func requestsAddUp(pod *corev1.Pod) bool {
	spec, statuses := &pod.Spec, pod.Status.ContainerStatuses
	if len(spec.InitContainers) > 0 || spec.Overhead != nil || spec.Resources != nil {
		return false
	}
	for k := range statuses {
		status := &statuses[k]
		if status.Resources == nil {
			continue
		}
		i := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if i < 0 {
			return false
		}
		asked := spec.Containers[i].Resources.Requests
		resizing := !maps.EqualFunc(asked, status.Resources.Requests, resource.Quantity.Equal) ||
			!maps.EqualFunc(asked, status.AllocatedResources, resource.Quantity.Equal)
		if resizing {
			return false
		}
	}
	return true
}

func amounts(list corev1.ResourceList) map[string]int64 {
	capacity := make(map[string]int64, len(list))
	for name, quantity := range list {
		capacity[string(name)] = amount(name, quantity, mostAmount-1)
	}
	return capacity
}

func amount(name corev1.ResourceName, quantity resource.Quantity, most int64) int64 {
	value := quantity.Value
	if name == corev1.ResourceCPU {
		value = quantity.MilliValue
	}
	if quantity.CmpInt64(most) >= 0 { // the value may not fit an int64
		return most
	}
	return min(max(value(), 0), most)
}
