package temporal

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"

	"github.com/metasched/metasched"
)

// idPart keeps task queues and workflow IDs under 255 bytes, the width of Temporal's SQL columns,
// and in ASCII, since the SDK puts them in gRPC headers.
var idPart = regexp.MustCompile(`^[A-Za-z0-9._+-]{1,80}$`)

// An ID names a cost. A search reaches only the workers, and takes only the stored results, of an equal ID.
// Both fields are required, and each is at most 80 ASCII letters, digits and characters of "._+-".
type ID struct {
	_ [0]func()

	// Name tells the cost from the others in the namespace.
	Name string

	// Version must change whenever any vector's cost might: with the code, its data, or the meaning of a position.
	// An Evaluator tries one stored result before it uses any, but a change may spare that one.
	Version string
}

// String returns "Name/Version", which suits [metasched.Costly.Name].
func (id ID) String() string { return id.Name + "/" + id.Version }

func (id ID) validate() error {
	for _, field := range []struct{ name, value string }{{"Name", id.Name}, {"Version", id.Version}} {
		if !idPart.MatchString(field.value) {
			return metasched.Invalidf(`temporal: ID.%s is %q, want 1 to 80 ASCII letters, digits or characters of "._+-"`, field.name, field.value)
		}
	}
	return nil
}

func (id ID) taskQueue() string {
	return "metasched/" + id.String()
}

func (id ID) workflowID(vectors [][]byte) string {
	var data []byte
	for _, vector := range vectors {
		data = append(binary.AppendUvarint(data, uint64(len(vector))), vector...)
	}
	return fmt.Sprintf("%s/%x", id.taskQueue(), sha256.Sum256(data))
}
