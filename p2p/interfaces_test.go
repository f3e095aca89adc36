package p2p

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// This only asks the rule: nothing is sent to any of these.
func TestOnlyPeersOnOneMachineStayOnLoopback(t *testing.T) {
	here := protocol.Traits{Local: true, Machine: "here"}
	unknown := protocol.Traits{Local: true} // a browser, or a client of the first release
	for name, c := range map[string]struct {
		theirs   protocol.Traits
		server   string
		thorough bool
		want     interfaces
	}{
		"one machine":                 {here, "turn:127.0.0.1", false, loopbackOnly},
		"the same after a failure":    {here, "turn:localhost", true, loopbackOnly},
		"a peer from afar":            {protocol.Traits{}, "turn:127.0.0.1", false, allButLoopback},
		"the two ends of a tunnel":    {protocol.Traits{Local: true, Machine: "there"}, "turn:127.0.0.1", false, allButLoopback},
		"an outside relay":            {here, "turn:203.0.113.1", false, allInterfaces},
		"an outside relay of theirs":  {protocol.Traits{Local: true, Machine: "here", OutsideICE: true}, "turn:127.0.0.1", false, allInterfaces},
		"an unknown machine":          {unknown, "turn:127.0.0.1", false, loopbackOnly},
		"the same once that has lost": {unknown, "turn:127.0.0.1", true, allInterfaces},
	} {
		assert.Equal(t, c.want, chooseInterfaces(here, c.theirs, []ICEServer{{URLs: []string{c.server}}}, c.thorough), name)
	}
}
