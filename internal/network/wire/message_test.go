package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

func TestEveryMessageComesBackWholeAndNotCutShort(t *testing.T) {
	claim := ledger.Claim{Seats: []int{1}, Choices: []string{"red"}, Key: []byte{}}
	roster := ledger.NewRoster(2, 60, []*ledger.Member{{Identity: ledger.Identity{Peer: 4, Nonce: 5}, Claim: ledger.Claim{Seats: []int{1}, Choices: []string{""}, Key: []byte{}}}})
	kinds := map[Kind]bool{}
	for _, message := range []Message{
		&Frame{Row: []byte{1}}, &Terms{Running: true, StartState: "none", Players: []match.Peer{3, 4}, Claim: claim},
		&Ready{Lineup: 7, StartIn: time.Second}, &LaneStart{}, &Seated{}, &Holdup{Duration: time.Second, Peer: 3, Cause: match.CauseStep, Hitch: time.Minute},
		&SaveRequest{Received: 300}, &LobbyStatus{Missing: []match.Peer{1}, Dropped: []match.Peer{2}}, &Suspects{Members: []int{300}},
		&Leavers{Held: []HeldLane{{Member: 1, End: 9}}}, &Forward{Member: 1, Frame: 2, Seats: 1, Row: []byte{}},
		&Extend{Peer: 2, Wait: time.Minute}, &LastCheck{Frame: 9, Round: 1, Check: 3},
		&FeedRequest{Resumes: true, Next: 4, Inputs: 5, Proof: []byte{6}},
		&Welcome{Frame: 8, Entry: ledger.Entry{Hashed: true}, WithState: true, Seed: 2, Choices: []string{"", "red"}, Roster: roster},
		&Loaded{}, &FeedCheck{Check: 1}, &MatchOver{}, &Overruled{Player: 1, Frame: 2, Command: true, Reason: "no"},
		&Marks{Differs: 3, From: 2, Marks: []ledger.Mark{{Chain: 1, Inputs: 2}}}, &StateRequest{Frame: 3}, &DiagnosisDone{},
		&Vote{Cast: true}, &Bid{Stage: Deciding, Term: 2, Elected: true}, &LogReport{Term: 1, Final: 9}, &LogRequest{From: 3, Inputs: 4}, &LaneRestart{From: 5},
	} {
		kinds[message.Kind()] = true
		decoder, payload := Decoder{Players: 2}, message.Append(nil)
		assert.Equal(t, message, decoder.Decode(message.Kind(), payload))
		if len(payload) > 1 {
			assert.Nil(t, decoder.Decode(message.Kind(), payload[:len(payload)-1]), "%T", message)
		}
	}
	for kind := range Kind(255) {
		assert.True(t, kinds[kind] || new(Decoder).empty(kind) == nil, "kind %d has no example", kind)
	}
}
