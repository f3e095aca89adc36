//go:build !js

package p2p

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

func TestASuspectConnectionIsCutOnlyIfItStaysSilent(t *testing.T) {
	for name, c := range map[string]struct {
		dialTime, answer time.Duration
		cut              bool
	}{
		"a prompt answer":                {0, time.Second, false},
		"an answer behind its timer":     {0, probeWait + lastLook/2, false},
		"a slow answer on a slow path":   {2 * time.Second, 3 * time.Second, false},
		"the same on one that was quick": {0, 3 * time.Second, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			conn := newServerConn(t.Context(), nil)
			conn.dialTime = c.dialTime
			go conn.keepAlive()
			notify(conn.suspect)
			assert.Equal(t, &protocol.Message{Ping: true}, <-conn.outgoing)
			time.Sleep(c.answer) // in virtual time
			conn.heard.Add(1)
			time.Sleep(5 * time.Second)
			assert.Equal(t, c.cut, conn.ctx.Err() != nil, name)
		})
	}
}
