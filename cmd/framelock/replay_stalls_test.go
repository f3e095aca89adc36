package main

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/p2p/simnet"
)

func TestInfoSumsUpTheStalls(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, simnet.Faults{Delay: 20 * time.Millisecond})
	var file bytes.Buffer
	recorder := m.Add(0, func(p *rig.Peer) { p.Config.Record = &file })
	m.Add(1)
	m.Add(2)
	m.Run(2 * time.Second)
	m.Net.Partition(1)
	m.Run(500 * time.Millisecond)
	m.Net.Heal()
	for range 3 {
		m.Run(3 * time.Second)
		m.Peers[2].Sleep(time.Second)
	}
	m.Run(3 * time.Second)
	recorder.Close()
	out := replayOutput(t, 0, "info", saved(t, file.Bytes()))
	t.Log(out)
	assert.Regexp(t, `stalls +4, 3\.\d+s in all\n`+
		`stalls +3 by peer 2's machine, 2\.\d+s in all; the longest 9\d\dms, at frame \d+\n`+
		`stalls +1 by peer 1's link, \d+ms in all`, out)
}
