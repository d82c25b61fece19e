package slurm

import "strings"

// parseGRES reads a list of generic resources as a node offers or uses them, or as a job asks for
// them: "gpu:a100:2(S:0-1),nic:1", "gres:gpu", "gres/gpu:a100=2". A resource with a type counts
// twice, as "gpu:a100" and as "gpu", so that jobs which name no type compete for the same devices.
// It returns nil for none.
func parseGRES(text string) (map[string]float64, error) {
	var counts map[string]float64
	for _, item := range splitList(text) {
		words, count, err := parseGRESItem(item)
		if err != nil {
			return nil, err
		}
		name := words[0]
		if count == 0 || name == "cpu" { // tres-per-task repeats --cpus-per-task
			continue
		}
		if counts == nil {
			counts = map[string]float64{}
		}
		counts[name] += count
		hasType := len(words) > 1 && words[1] != "" && words[1] != "no_consume"
		if hasType {
			counts[name+":"+words[1]] += count
		}
	}
	return counts, nil
}

// parseGRESItem returns the resource's name, followed by its type and flags if it has any.
func parseGRESItem(item string) (words []string, count float64, err error) {
	item = strings.TrimPrefix(item, "gres:")
	item = strings.TrimPrefix(item, "gres/")
	item = strings.ReplaceAll(item, ":(null)", "")
	item, _, _ = strings.Cut(item, "(")
	item, amount, hasAmount := strings.Cut(item, "=")
	words = strings.Split(item, ":")
	if hasAmount {
		count, err = parseNumber(amount)
		return words, count, err
	}
	last := len(words) - 1
	count, err = parseNumber(words[last])
	endsInCount := err == nil && last > 0 // and not in a type, such as 2080ti
	if !endsInCount {
		return words, 1, nil
	}
	return words[:last], count, nil
}
