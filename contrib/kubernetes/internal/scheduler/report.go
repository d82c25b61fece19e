package scheduler

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/metasched/metasched/contrib/kubernetes"
)

const (
	// reportEvery is the least time between two reports on one pod, whose reason may change with every plan.
	reportEvery = 5 * time.Second

	// mostReports bounds those of one cycle, so that they do not hold up the next bindings.
	mostReports = 500
)

// report tells why pods wait, unless that has been told.
func (s *scheduler) report(ctx context.Context, waiting []kubernetes.Held) {
	now := time.Now()
	var due []kubernetes.Held
	for _, h := range waiting {
		n := s.notes[h.Pod.UID]
		switch c := scheduled(h.Pod); {
		case n.message == h.Message || n.message == "" && c.Status == corev1.ConditionFalse && c.Message == h.Message:
		case now.Sub(n.reported) < reportEvery:
			s.again(n.reported.Add(reportEvery))
		default:
			due = append(due, h)
		}
	}
	if len(due) > mostReports {
		slices.SortStableFunc(due, func(a, b kubernetes.Held) int {
			return s.notes[a.Pod.UID].reported.Compare(s.notes[b.Pod.UID].reported)
		})
		due = due[:mostReports]
		s.again(now)
	}
	errs := make([]error, len(due))
	each(due, func(k int, h kubernetes.Held) { errs[k] = s.write(ctx, h) })
	for k, h := range due {
		n := s.notes[h.Pod.UID]
		if n.reported = now; errs[k] == nil {
			n.message = h.Message
			continue
		}
		if s.again(now.Add(reportEvery)); !apierrors.IsConflict(errs[k]) && !apierrors.IsNotFound(errs[k]) && ctx.Err() == nil {
			s.Log.Warn("cannot report", "pod", h.Pod.Namespace+"/"+h.Pod.Name, "error", errs[k])
		}
	}
}

func scheduled(pod *corev1.Pod) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled {
			return c
		}
	}
	return corev1.PodCondition{}
}

// write sets a pod's condition, and adds an event.
func (s *scheduler) write(ctx context.Context, h kubernetes.Held) error {
	pod, now := h.Pod, metav1.Now()
	if s.DryRun {
		s.Log.Info("would leave waiting", "pod", pod.Namespace+"/"+pod.Name, "reason", h.Message)
		return nil
	}
	condition := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: h.Message, LastTransitionTime: now}
	if s.notes[pod.UID].retry.After(now.Time) { // an autoscaler would add nodes for one that is unschedulable
		condition.Reason = corev1.PodReasonSchedulerError
	}
	if old := scheduled(pod); old.Status == condition.Status && !old.LastTransitionTime.IsZero() {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	// With the resource version, a pod that has been bound meanwhile is left alone.
	patch, err := json.Marshal(struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   corev1.PodStatus  `json:"status"`
	}{metav1.ObjectMeta{ResourceVersion: pod.ResourceVersion}, corev1.PodStatus{Conditions: []corev1.PodCondition{condition}}})
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err == nil {
		_, err = s.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	if err != nil {
		return err
	}
	_, err = s.Client.CoreV1().Events(pod.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: pod.Name + "-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning, Reason: "FailedScheduling", Message: h.Message,
		Source: corev1.EventSource{Component: s.Name}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	return err
}
