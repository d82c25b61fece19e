package kubernetes

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// The pods of a namespace that have the same GangLabel are placed all together or not at all. With GangSizeLabel, they
// wait until there are so many, those that are bound or have succeeded included. Without it, the gang is the pods that
// exist at the time.
const (
	GangLabel     = "metasched/gang"
	GangSizeLabel = "metasched/gang-size"
)

// unmodelled names a hard rule of a pod that a problem cannot express, or returns "".
func unmodelled(pod *corev1.Pod) string {
	if len(pod.Spec.ResourceClaims) > 0 {
		return fmt.Sprintf("its resource claim %q needs dynamic resource allocation, which metasched does not model",
			pod.Spec.ResourceClaims[0].Name)
	}
	for _, v := range pod.Spec.Volumes {
		// Only the kinds that are known to work on any node pass.
		anywhere := v.EmptyDir != nil || v.ConfigMap != nil || v.Secret != nil || v.DownwardAPI != nil ||
			v.Projected != nil || v.HostPath != nil || v.NFS != nil || v.Image != nil || v.CSI != nil
		if !anywhere && v.VolumeSource != (corev1.VolumeSource{}) {
			return fmt.Sprintf("its volume %q may be tied to some nodes, which metasched does not model", v.Name)
		}
	}
	return ""
}

func gangOf(pod *corev1.Pod) string {
	if pod.Labels[GangLabel] == "" {
		return ""
	}
	return pod.Namespace + "/" + pod.Labels[GangLabel]
}

// holdReason says why a pod cannot be planned whatever its gang, or returns "".
func (c *converter) holdReason(pod *corev1.Pod) string {
	if c.options.Reaches != nil {
		return ""
	}
	return unmodelled(pod)
}

// A gang counts the pods that share a GangLabel.
type gang struct {
	ready, absent int    // ready ones are bound, have succeeded, or can be placed
	size          int    // the greatest GangSizeLabel
	badSize       string // what is wrong with one
}

func (g *gang) holdReason() string {
	size := max(g.size, g.ready+g.absent)
	if g.badSize == "" && g.ready < size {
		return fmt.Sprintf("only %d of the %d pods of its gang are ready to be placed", g.ready, size)
	}
	return g.badSize
}

// countGangs returns the gangs by name, or nil if none waits.
func (c *converter) countGangs(waiting []*corev1.Pod) map[string]*gang {
	if !slices.ContainsFunc(waiting, func(pod *corev1.Pod) bool { return gangOf(pod) != "" }) {
		return nil
	}
	gangs := map[string]*gang{}
	for _, pod := range c.cluster.Pods {
		name := gangOf(pod)
		if name == "" || pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed {
			continue
		}
		if gangs[name] == nil {
			gangs[name] = new(gang)
		}
		if pod.Spec.NodeName != "" || pod.Status.Phase == corev1.PodSucceeded {
			gangs[name].ready++
		} else {
			gangs[name].absent++
		}
	}

	for _, pod := range waiting {
		g := gangs[gangOf(pod)]
		if g == nil || c.holdReason(pod) != "" {
			continue
		}
		g.ready++
		g.absent--
		if text, has := pod.Labels[GangSizeLabel]; has {
			size, err := strconv.Atoi(text)
			if err != nil || size < 1 {
				g.badSize = fmt.Sprintf("the label %s of its gang is %q, want a whole number from 1", GangSizeLabel, text)
			}
			g.size = max(g.size, size)
		}
	}
	return gangs
}

// admit holds the waiting pods that cannot be planned, and the gangs that would be incomplete. It returns the others.
func (c *converter) admit(waiting []*corev1.Pod) (admitted []*corev1.Pod) {
	gangs := c.countGangs(waiting)
	for _, pod := range waiting {
		message := c.holdReason(pod)
		if g := gangs[gangOf(pod)]; g != nil && message == "" {
			message = g.holdReason()
		}
		if message == "" {
			admitted = append(admitted, pod)
		} else {
			c.Held = append(c.Held, Held{Pod: pod, Message: message})
		}
	}
	return admitted
}

func gangRules(pod *corev1.Pod) []place.Rule {
	if name := gangOf(pod); name != "" {
		return []place.Rule{{Name: "the gang " + name, Kind: place.AllOrNothing}}
	}
	return nil
}
