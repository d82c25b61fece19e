package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/internal/connect"
)

// readCluster lists the objects of all namespaces. It fails if it may not list a kind, since a plan that knew no
// budgets, say, would not be safe.
func readCluster(ctx context.Context, kubeconfig string) (c kubernetes.Cluster, err error) {
	server, err := connect.Load(kubeconfig)
	if err != nil {
		return c, err
	}
	client, err := connect.Client(server)
	if err != nil {
		return c, err
	}

	var all metav1.ListOptions
	nodes, err := client.CoreV1().Nodes().List(ctx, all)
	if err != nil {
		return c, err
	}
	pods, err := client.CoreV1().Pods("").List(ctx, all)
	if err != nil {
		return c, err
	}
	namespaces, err := client.CoreV1().Namespaces().List(ctx, all)
	if err != nil {
		return c, err
	}
	services, err := client.CoreV1().Services("").List(ctx, all)
	if err != nil {
		return c, err
	}
	daemonSets, err := client.AppsV1().DaemonSets("").List(ctx, all)
	if err != nil {
		return c, err
	}
	budgets, err := client.PolicyV1().PodDisruptionBudgets("").List(ctx, all)
	if err != nil {
		return c, err
	}
	return kubernetes.Cluster{
		Nodes:             pointers(nodes.Items),
		Pods:              pointers(pods.Items),
		Namespaces:        pointers(namespaces.Items),
		Services:          pointers(services.Items),
		DaemonSets:        pointers(daemonSets.Items),
		DisruptionBudgets: pointers(budgets.Items),
	}, nil
}

func pointers[T any](items []T) []*T {
	list := make([]*T, len(items))
	for k := range items {
		list[k] = &items[k]
	}
	return list
}
