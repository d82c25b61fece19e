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
					port := hostPort{cmp.Or(p.Protocol, corev1.ProtocolTCP), p.HostPort, cmp.Or(p.HostIP, allAddresses)}
					if lasts && p.HostPort > 0 && !yield(port) {
						return
					}
				}
			}
		}
	}
}

func portRules(pod *corev1.Pod) (rules []place.Rule) {
	for port := range hostPorts(pod) {
		name := port.anyAddress()
		everywhere := hostPort{port.protocol, port.number, allAddresses}
		rules = append(rules,
			place.Rule{Name: name, Kind: place.Apart, Tasks: place.Match(everywhere.mark()), Others: place.Match(name)})
		if port != everywhere {
			rules = append(rules, place.Rule{Name: name, Kind: place.Apart, Tasks: place.Match(port.mark())})
		}
	}
	return rules
}
