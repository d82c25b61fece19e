package kubernetes

import (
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
	list := resources.PodRequests(pod, resources.PodResourcesOptions{UseStatusResources: true})
	demand := make(map[string]int64, len(list)+1)
	for name, quantity := range list {
		demand[string(name)] = amount(name, quantity, mostAmount)
	}
	demand[string(corev1.ResourcePods)] = 1
	return demand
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
