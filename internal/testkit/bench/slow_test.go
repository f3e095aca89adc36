//go:build slow

package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachOf128ClientsKeepsFullSpeedOnUnder32KBASecond(t *testing.T) {
	s := newStar(t, 128)
	stop := s.meter()
	s.play(600)
	worst := stop()
	assert.GreaterOrEqual(t, worst.frames, 59.5)
	assert.Less(t, worst.bytesDown+worst.bytesUp, 32000.0)
	assert.InDelta(t, 60, worst.packetsDown, 1)
	t.Logf("%+v", worst)
}
