package battle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/replay"
)

// Units took other routes under skirmish/1, so its battles would play out differently.
func TestAReplayOfTheFirstRulesIsRefusedByName(t *testing.T) {
	_, err := replay.Open(Game, "testdata/skirmish-1.replay")
	require.ErrorIs(t, err, replay.ErrGame)
	assert.ErrorContains(t, err, `"skirmish/1", and this is "skirmish/2"`)
}
