package plugin

import (
	"fmt"

	"k8s.io/kubernetes/pkg/scheduler/apis/config"
)

// CheckProfile returns an error unless the plugin comes first where it has to. Behind the stock pre-emption, it could
// not keep pods from being evicted for a gang that cannot start. Call it once the scheduler has been set up.
func (p *Plugin) CheckProfile() error {
	profile := p.steering.profile
	plugins := profile.ListPlugins()
	for _, point := range []struct {
		name    string
		enabled []config.Plugin
	}{
		{"postFilter", plugins.PostFilter.Enabled},
		{"bind", plugins.Bind.Enabled},
	} {
		if len(point.enabled) == 0 || point.enabled[0].Name != Name {
			const text = "profile %q does not have %s first in %s, want `%[3]s: {enabled: [{name: %[2]s}]}` in its plugins"
			return fmt.Errorf(text, profile.ProfileName(), Name, point.name)
		}
	}
	return nil
}
