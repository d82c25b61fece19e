package tune

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/metasched/metasched"
)

// The name in a journal describes its space, in lines of JSON. The first is a heading, and each other is a definition:
//
//	{"tune":1,"name":"load test"}
//	{"name":"threads","kind":"int","low":1,"high":64}
const version = 1

type heading struct {
	Version int    `json:"tune"`
	Name    string `json:"name"`
}

// describe returns the name for the journal of a cost in this space.
func (s *Space) describe(name string) string {
	// These types always have an encoding, since their numbers are finite.
	line, _ := json.Marshal(heading{Version: version, Name: name})
	lines := []string{string(line)}
	for _, a := range s.axes {
		line, _ = json.Marshal(a.definition)
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n")
}

// parseSpace is the inverse of describe.
func parseSpace(description string) (*Space, error) {
	lines := strings.Split(description, "\n")
	var h heading
	if err := json.Unmarshal([]byte(lines[0]), &h); err != nil || h.Version < 1 {
		return nil, errors.New("it has no named settings; read it with metasched.ReadJournal")
	}
	if h.Version > version {
		const text = "its settings have version %d, want at most %d: a later release wrote it"
		return nil, fmt.Errorf(text, h.Version, version)
	}
	definitions := make([]definition, len(lines)-1)
	for i := range definitions {
		if err := json.Unmarshal([]byte(lines[i+1]), &definitions[i]); err != nil {
			return nil, fmt.Errorf("setting %d: %w", i, err)
		}
	}
	return newSpace(definitions)
}

// ReadJournal returns the trials in the journal of a [Space.Problem], in the order in which they finished. It is
// otherwise as [metasched.ReadJournal].
func ReadJournal(path string) ([]Trial, error) {
	journal, err := metasched.ReadJournal(path)
	if err != nil {
		return nil, err
	}
	space, err := parseSpace(journal.Name)
	if err == nil && !slices.Equal(space.sizes(), journal.Sizes) {
		err = fmt.Errorf("it has the sizes %v, but its settings have %v", journal.Sizes, space.sizes())
	}
	if err != nil {
		return nil, fmt.Errorf("%w %s: %w", metasched.ErrJournal, path, err)
	}
	trials := make([]Trial, len(journal.Trials))
	for k, trial := range journal.Trials {
		trials[k] = Trial{Values: space.Decode(trial.Vector), Cost: trial.Cost}
	}
	return trials, nil
}

// Fingerprint returns 16 hexadecimal digits that change with what any vector stands for. Processes that exchange
// vectors can compare them, as by putting them in the version of a Temporal ID.
func (s *Space) Fingerprint() string {
	sum := sha256.Sum256([]byte(s.describe("")))
	return hex.EncodeToString(sum[:8])
}
