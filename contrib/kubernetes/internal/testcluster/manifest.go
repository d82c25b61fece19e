package testcluster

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

// Deploy creates the objects of the scheduler's manifest, and returns a kubeconfig with the rights that it grants.
func (c *Cluster) Deploy(manifest string) (kubeconfig string) {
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
		require.NoError(c.tb, c.Admin.RESTClient().Post().AbsPath(where, strings.ToLower(object.Kind)+"s").Param("fieldValidation", "Strict").
			SetHeader("Content-Type", "application/yaml").Body([]byte(document)).Do(c.tb.Context()).Error())
	}
	request, err := c.Admin.CoreV1().ServiceAccounts("kube-system").CreateToken(c.tb.Context(), "metasched", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(c.tb, err)
	kubeconfig = c.kubeconfig("scheduler", request.Status.Token)

	client, err := connect.Client(c.Config(kubeconfig))
	require.NoError(c.tb, err)
	c.Await("the rights", func() bool {
		_, err := client.CoreV1().Nodes().List(c.tb.Context(), metav1.ListOptions{})
		return err == nil
	})
	return kubeconfig
}
