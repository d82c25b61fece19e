package clustertest

import (
	"os"
	"path"
	"strings"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/metasched/metasched/contrib/kubernetes/internal/connect"
)

// Apply creates the objects of a manifest file.
func (c *Cluster) Apply(manifest string) {
	c.tb.Helper()
	text, err := os.ReadFile(manifest)
	require.NoError(c.tb, err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		var object metav1.PartialObjectMetadata
		require.NoError(c.tb, yaml.Unmarshal([]byte(document), &object))
		where := path.Join("/apis", object.APIVersion)
		if object.APIVersion == "v1" {
			where = "/api/v1"
		}
		if object.Namespace != "" {
			where = path.Join(where, "namespaces", object.Namespace)
		}
		request := c.Admin.RESTClient().Post().AbsPath(where, strings.ToLower(object.Kind)+"s").
			Param("fieldValidation", "Strict").SetHeader("Content-Type", "application/yaml").Body([]byte(document))
		require.NoError(c.tb, request.Do(c.tb.Context()).Error())
	}
}

// Deploy creates the objects of a manifest file. It returns a kubeconfig of the service account kube-system/metasched,
// once that may list nodes.
func (c *Cluster) Deploy(manifest string) (kubeconfig string) {
	c.tb.Helper()
	c.Apply(manifest)
	kubeconfig = c.Account("kube-system", "metasched")

	client, err := connect.Client(c.Config(kubeconfig))
	require.NoError(c.tb, err)
	c.Await("the rights", func() bool {
		_, err := client.CoreV1().Nodes().List(c.tb.Context(), metav1.ListOptions{})
		return err == nil
	})
	return kubeconfig
}

// Account returns a kubeconfig of a service account that exists.
func (c *Cluster) Account(namespace, name string) (kubeconfig string) {
	c.tb.Helper()
	request, err := c.Admin.CoreV1().ServiceAccounts(namespace).
		CreateToken(c.tb.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(c.tb, err)
	return c.kubeconfig(namespace+"-"+name, request.Status.Token)
}
