package pattern

import (
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

func Pack(m *model.Model, q *waves.Sequencer, stop func() bool) *state.State { return nil }
