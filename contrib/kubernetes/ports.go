package kubernetes

import (
	"cmp"
	"fmt"
	"iter"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// A hostPort clashes with those of its number and protocol, if either is on all addresses or both are on the same.
type hostPort struct {
	protocol corev1.Protocol
	number   int32
	address  string
}

const allAddresses = "0.0.0.0"

func (p hostPort) anyAddress() string { return fmt.Sprintf("host port %d/%s", p.number, p.protocol) }
func (p hostPort) mark() string       { return p.anyAddress() + " on " + p.address }

// hostPorts yields those of a pod's containers and sidecars.
func hostPorts(pod *corev1.Pod) iter.Seq[hostPort] {
	return func(yield func(hostPort) bool) {
		for kind, containers := range [...][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
			for k := range containers {
				policy := containers[k].RestartPolicy
				lasts := kind == 0 || policy != nil && *policy == corev1.ContainerRestartPolicyAlways
				for _, p := range containers[k].Ports {
					if lasts && p.HostPort > 0 && !yield(hostPort{cmp.Or(p.Protocol, corev1.ProtocolTCP), p.HostPort, cmp.Or(p.HostIP, allAddresses)}) {
						return
					}
				}
			}
		}
	}
}

func (c *converter) addPortRules(pod *corev1.Pod) {
	for port := range hostPorts(pod) {
		everywhere := hostPort{port.protocol, port.number, allAddresses}
		c.addRule(place.Rule{Name: port.anyAddress(), Kind: place.Apart, Tasks: place.Match(everywhere.mark()), Others: place.Match(port.anyAddress())})
		if port != everywhere {
			c.addRule(place.Rule{Name: port.anyAddress(), Kind: place.Apart, Tasks: place.Match(port.mark())})
		}
	}
}
