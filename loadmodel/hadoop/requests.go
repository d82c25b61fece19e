package hadoop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/user"
	"slices"
	"strings"
)

// A request is an application's wish for containers that are alike.
type request struct {
	application string
	size        resources
	count       int
	label       string
}

// kind is the same for requests that suit the same nodes.
func (r request) kind() string { return fmt.Sprint(r.label, r.size) }

// listRequests uses the web service, since no command prints what waits.
func (c *client) listRequests(ctx context.Context) ([]request, error) {
	yarn, err := c.readYARNSettings(ctx)
	if err != nil {
		return nil, err
	}
	query := url.Values{"states": {"ACCEPTED,RUNNING"}}
	if self, err := user.Current(); err == nil {
		query.Set("user.name", self.Username) // without Kerberos, this is how Hadoop learns who asks
	}
	var errs []error
	for _, service := range webServices(yarn) {
		text, err := c.run(ctx, c.config.Curl,
			"--silent", "--show-error", "--fail", "--globoff", "--negotiate", "--user", ":",
			"--header", "Accept: application/json", service+"/ws/v1/cluster/apps?"+query.Encode())
		if err != nil {
			errs = append(errs, err)
			continue
		}
		applications, err := parseApplications(text)
		if err == nil {
			return requestsOf(applications)
		}
		errs = append(errs, fmt.Errorf("%s: %w", service, err)) // a standby only redirects
	}
	return nil, cmp.Or(errors.Join(errs...), errors.New("YARN's configuration names no ResourceManager"))
}

// webServices returns the URL of each ResourceManager.
func webServices(yarn settings) []string {
	scheme, key := "http", "yarn.resourcemanager.webapp.address"
	if yarn["yarn.http.policy"] == "HTTPS_ONLY" {
		scheme, key = "https", "yarn.resourcemanager.webapp.https.address"
	}
	addresses := []string{yarn[key]}
	if strings.EqualFold(yarn["yarn.resourcemanager.ha.enabled"], "true") {
		addresses = nil
		defaultPort := map[string]string{"http": "8088", "https": "8090"}[scheme]
		for _, id := range splitList(yarn["yarn.resourcemanager.ha.rm-ids"]) {
			byHostname := net.JoinHostPort(yarn["yarn.resourcemanager.hostname."+id], defaultPort)
			addresses = append(addresses, cmp.Or(yarn[key+"."+id], byHostname))
		}
	}
	var urls []string
	for _, address := range addresses {
		host, port, err := net.SplitHostPort(address)
		if err != nil || host == "" {
			continue
		}
		if host == "0.0.0.0" {
			host = "localhost"
		}
		urls = append(urls, scheme+"://"+net.JoinHostPort(host, port))
	}
	return urls
}

// application has the fields of the web service's answer that matter here. JSON's keys match whatever their case.
type application struct {
	ID string
	// StartedTime is 0 if the user may not see the application, whose requests are then left out.
	StartedTime      int64
	ResourceRequests []resourceRequest
}

type resourceRequest struct {
	// ResourceName is "*" for the total, and a host or rack where some of the same containers are preferred. It is
	// empty for a request with placement constraints.
	ResourceName        string
	NumContainers       int
	NodeLabelExpression string
	Capability          struct {
		Memory, VCores       int64
		ResourceInformations struct {
			ResourceInformation []struct {
				Name  string
				Value int64
			}
		}
	}
}

func parseApplications(text string) ([]application, error) {
	var answer map[string]*struct{ App []application }
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		return nil, fmt.Errorf("the answer is no list of applications: %w", err)
	}
	list, found := answer["apps"]
	switch {
	case !found:
		return nil, errors.New("the answer is no list of applications")
	case list == nil:
		return nil, nil
	}
	return list.App, nil
}

func requestsOf(applications []application) ([]request, error) {
	slices.SortStableFunc(applications, func(a, b application) int { return cmp.Compare(a.StartedTime, b.StartedTime) })
	var requests []request
	var err error
	for _, app := range applications {
		if app.StartedTime == 0 {
			err = errors.New("the ResourceManager hides some applications' requests: is this user in yarn.admin.acl?")
		}
		for _, r := range app.ResourceRequests {
			isTotal := r.ResourceName == "*" || r.ResourceName == ""
			if isTotal && r.NumContainers > 0 {
				label := strings.TrimSpace(r.NodeLabelExpression)
				requests = append(requests, request{app.ID, r.size(), r.NumContainers, label})
			}
		}
	}
	return requests, err
}

func (r resourceRequest) size() resources {
	size := resources{}.with(memory, r.Capability.Memory).with(vcores, r.Capability.VCores)
	for _, further := range r.Capability.ResourceInformations.ResourceInformation {
		if further.Name != "memory-mb" && further.Name != vcores {
			size = size.with(further.Name, further.Value)
		}
	}
	return size
}
