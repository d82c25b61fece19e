package kubernetes

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// The pods of a namespace that have the same GangLabel are placed all together or not at all. With GangSizeLabel, they wait until
// there are so many, those that are bound or have succeeded included. Without it, the gang is the pods that exist at the time.
const (
	GangLabel     = "metasched/gang"
	GangSizeLabel = "metasched/gang-size"
)

// unmodelled names a hard rule of a pod that a problem cannot express, or returns "".
func unmodelled(pod *corev1.Pod) string {
	if len(pod.Spec.ResourceClaims) > 0 {
		return fmt.Sprintf("its resource claim %q needs dynamic resource allocation, which metasched does not model", pod.Spec.ResourceClaims[0].Name)
	}
	for _, v := range pod.Spec.Volumes {
		// Only the kinds that are known to work on any node pass.
		if v.EmptyDir == nil && v.ConfigMap == nil && v.Secret == nil && v.DownwardAPI == nil && v.Projected == nil &&
			v.HostPath == nil && v.NFS == nil && v.Image == nil && v.CSI == nil && v.VolumeSource != (corev1.VolumeSource{}) {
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

// admit holds the waiting pods that cannot be planned, and the gangs that would be incomplete. It returns the others.
func (c *converter) admit(waiting, all []*corev1.Pod) []*corev1.Pod {
	ready, absent := map[string]int{}, map[string]int{} // by gang
	for _, pod := range all {
		switch gang := gangOf(pod); {
		case gang == "" || pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed:
		case pod.Spec.NodeName != "" || pod.Status.Phase == corev1.PodSucceeded:
			ready[gang]++
		default:
			absent[gang]++
		}
	}
	sizes, badSize := map[string]int{}, map[string]string{}
	for _, pod := range waiting {
		gang := gangOf(pod)
		if gang == "" || unmodelled(pod) != "" {
			continue
		}
		ready[gang], absent[gang] = ready[gang]+1, absent[gang]-1
		if text, has := pod.Labels[GangSizeLabel]; has {
			size, err := strconv.Atoi(text)
			if sizes[gang] = max(sizes[gang], size); err != nil {
				badSize[gang] = fmt.Sprintf("the label %s of its gang is %q, want a whole number", GangSizeLabel, text)
			}
		}
	}
	return slices.DeleteFunc(waiting, func(pod *corev1.Pod) bool {
		message, gang := unmodelled(pod), gangOf(pod)
		switch size := max(sizes[gang], ready[gang]+absent[gang]); {
		case message != "" || gang == "":
		case badSize[gang] != "":
			message = badSize[gang]
		case ready[gang] < size:
			message = fmt.Sprintf("only %d of the %d pods of its gang are ready to be placed", ready[gang], size)
		}
		if message != "" {
			c.Held = append(c.Held, Held{Pod: pod, Message: message})
		}
		return message != ""
	})
}

func (c *converter) addGang(pod *corev1.Pod) (marks []string) {
	if gang := gangOf(pod); gang != "" {
		marks = append(marks, c.addRule(place.Rule{Name: "the gang " + gang, Kind: place.AllOrNothing}))
	}
	return marks
}
