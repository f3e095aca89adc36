//go:build !js

package p2p

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

func TestADoubtedLineIsCutOnlyIfItStaysSilent(t *testing.T) {
	for name, c := range map[string]struct {
		dialTime, answer time.Duration
		cut              bool
	}{
		"a prompt answer":                {0, time.Second, false},
		"an answer behind its timer":     {0, probeWait + lastLook/2, false},
		"a slow answer on a slow line":   {2 * time.Second, 3 * time.Second, false},
		"the same on one that was quick": {0, 3 * time.Second, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := newLine(t.Context(), nil)
			l.dialTime = c.dialTime
			go l.watch()
			notify(l.doubted)
			assert.Equal(t, &protocol.Message{Ping: true}, <-l.outgoing)
			time.Sleep(c.answer) // in virtual time
			l.heard.Add(1)
			time.Sleep(5 * time.Second)
			assert.Equal(t, c.cut, l.ctx.Err() != nil, name)
		})
	}
}
