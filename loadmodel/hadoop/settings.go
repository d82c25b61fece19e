package hadoop

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
)

// hdfsSetting returns a value from HDFS's configuration on this host, or "" if it has none.
func (c *client) hdfsSetting(ctx context.Context, key string) (string, error) {
	value, err := c.run(ctx, c.config.Power.HDFS, "getconf", "-confKey", key)
	if failedWith(err, "Configuration "+key+" is missing") {
		return "", nil
	}
	return strings.TrimSpace(value), err
}

// settings is YARN's configuration on this host, core-site.xml included.
type settings map[string]string

// readYARNSettings runs the class that prints them, since yarn has no getconf.
func (c *client) readYARNSettings(ctx context.Context) (settings, error) {
	return c.yarnSettings.get(c.now, settingsLife, func() (settings, error) {
		text, err := c.run(ctx, c.config.YARN, "org.apache.hadoop.yarn.conf.YarnConfiguration")
		if err != nil {
			return nil, err
		}
		return parseSettings(text)
	})
}

var variable = regexp.MustCompile(`\$\{[^${}]+\}`)

// parseSettings replaces each ${key} that names another setting.
func parseSettings(text string) (settings, error) {
	var file struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("reading YARN's configuration: %w", err)
	}
	raw := settings{}
	for _, p := range file.Properties {
		raw[p.Name] = strings.TrimSpace(p.Value)
	}
	expanded := settings{}
	for key, value := range raw {
		expanded[key] = raw.expand(value)
	}
	return expanded, nil
}

func (s settings) expand(value string) string {
	const maxSubstitutions = 20 // as in Hadoop; it also ends a cycle
	for range maxSubstitutions {
		reference := variable.FindString(value)
		replacement, known := s[strings.Trim(reference, "${}")]
		if reference == "" || !known {
			break
		}
		value = strings.Replace(value, reference, replacement, 1)
	}
	return value
}

func splitList(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func withoutPort(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return strings.Trim(address, "[]")
}
