package mesh

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// memberState is how far another member has come, in this peer's eyes.
type memberState int

const (
	admitted memberState = iota // a row has let it in, and no lane runs between the two yet
	opening                     // this peer's lane to it has begun
	linked                      // so has its lane to this peer
	playing                     // the earlier of the two has told the later that it counts on it
	givenUp                     // this peer takes nothing more from it
	departed                    // the survivors have agreed where its lane ends
)

// member is another member of the mesh.
type member struct {
	*ledger.Lane
	state  memberState
	remote *peers.Remote // nil until it is opening
	next   int64         // the frame of this peer's lane that it gets next

	// For the watchdog.
	countdown  role.Countdown
	progress   int64         // grows whenever it delivers something awaited
	stuckSince time.Duration // it has held up the match since, with an excuse or without
	blocked    time.Duration // how long it has stalled the match before it was playing
	suspects   []int         // the members that it is waiting for
	droppedUs  error         // set once it has said that it goes on without this peer

	// For a departure.
	unheard     bool            // as a leaver: it was playing and went without a word, so it may play on elsewhere
	leavers     []wire.HeldLane // as a survivor: whom it has given up
	leaversSent int             // as a survivor: how many this peer had given up when it last told it
	forwarded   map[int]int64   // as a leaver: by survivor, how much of its lane this peer has sent there

	// For the finish.
	lastCheckAt    int64 // the urgent stream's length after LastCheck; 0 if that is not sent
	lastCheckRound uint8
}

func (m *member) open(r *peers.Remote) { m.state, m.remote = opening, r }

func (m *member) link() { m.state, m.remote.Hashes.Active = linked, true }

func (m *member) play() { m.state = playing }

func (m *member) giveUp(reason match.Reason) {
	m.state, m.ClosedFor, m.forwarded = givenUp, reason, map[int]int64{}
}

func (m *member) depart() { m.state, m.ClosedAt = departed, m.Rows.End() }

// gone reports whether this peer has given the member up.
func (m *member) gone() bool { return m.state >= givenUp }

// reachable reports whether the member is a survivor that can be sent to.
func (m *member) reachable() bool {
	return m.state >= opening && !m.gone() && !m.remote.Closed()
}

// matched returns the newest state that a survivor is known to agree on.
func (m *member) matched() int64 {
	if m.state < linked {
		return m.Admitted + 1
	}
	return m.remote.Hashes.Matched
}

// clearDebt notes that the member holds nothing up now.
func (m *member) clearDebt(now time.Duration) {
	m.countdown.OwedSince(now)
	m.stuckSince = now
}

// holds returns how much of a leaver's lane the member has said that it holds.
func (m *member) holds(leaver *member) (end int64, said bool) {
	for _, held := range m.leavers {
		if held.Member == leaver.ID {
			return held.End, true
		}
	}
	return 0, false
}

// members are the other members by ID, until everyone is past their departure.
type members []*member

func (all members) find(test func(*member) bool) *member {
	if i := slices.IndexFunc(all, test); i >= 0 {
		return all[i]
	}
	return nil
}

func (all members) any(test func(*member) bool) bool { return slices.ContainsFunc(all, test) }

func (all members) linkedBy(r *peers.Remote) *member {
	return all.find(func(m *member) bool { return m.remote == r })
}

// withID returns a member whose departure is not in a final row yet, or nil.
func (all members) withID(id int) *member {
	return all.find(func(m *member) bool { return m.ID == id && m.LeftAt == ledger.Never })
}

func (all members) survivorAt(peer match.Peer) *member {
	return all.find(func(m *member) bool { return m.Peer == peer && !m.gone() })
}

// tell sends a message to every survivor.
func (all members) tell(message wire.Message) {
	for _, m := range all {
		if m.reachable() {
			m.remote.Send(message)
		}
	}
}
