package simulator

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"hash"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

var pin = flag.String("pin", "", "`check` or `record` a digest of all that each seed sends and announces")

const pinFile = "testdata/pin.txt"

// TestBehaviourIsPinned holds a refactoring to the byte. A desync report names the platform, so the
// digests hold only for the Go version and the processor that recorded them.
func TestBehaviourIsPinned(t *testing.T) {
	if *pin == "" {
		t.Skip("give -pin check")
	}
	stored, _ := os.ReadFile(pinFile) // there is none before the first recording
	want, got := strings.Fields(string(stored)), ""
	for seed := *from; seed < *from+*seeds; seed++ {
		digest := sha256.New()
		s := newScenario(t, seed, nil, digest)
		s.run(&tally{counts: map[string]int{}})
		for _, p := range s.Peers {
			if file, ok := p.Config.Record.(*bytes.Buffer); ok {
				digest.Write(file.Bytes())
			}
		}
		sum := fmt.Sprintf("%x", digest.Sum(nil)[:8])
		if got += sum + "\n"; *pin == "check" && sum != want[seed-1] {
			t.Errorf("seed %d has changed", seed)
		}
	}
	if *pin == "record" {
		require.NoError(t, os.WriteFile(pinFile, []byte(got), 0o644))
	}
}

type pinnedTransport struct {
	match.Transport
	digest hash.Hash
}

func (p pinnedTransport) Send(to match.Peer, packet []byte) error {
	p.digest.Write([]byte{byte(p.Self()), byte(to)})
	p.digest.Write(packet)
	return p.Transport.Send(to, packet)
}

// pinPeer adds a peer's packets, events, error and figures to the digest.
func pinPeer(p *rig.Peer, digest hash.Hash) {
	p.Config.Transport = pinnedTransport{p.Config.Transport, digest}
	seen, updates := 0, 0
	p.Updated = func() {
		for ; seen < len(p.Events); seen++ {
			fmt.Fprintf(digest, "%d %d %#v\n", p.ID, updates, p.Events[seen])
		}
		if updates++; updates%32 == 0 || p.Err != nil {
			fmt.Fprintln(digest, p.Session.Frame(), p.Session.Stats(), p.Err)
		}
	}
}
