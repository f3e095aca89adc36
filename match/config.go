package match

import (
	"io"
	"log/slog"
	"time"
)

// Config describes one match, as one peer sees it. Only Players is required.
//
// The fields from Players to StartState must be equal at every peer, like the mode, Game.Name and the
// layout of the game's types; else Update returns ErrMismatch. Resume and StartState say where they may
// be left out. Those from Transport on are each peer's own.
type Config struct {
	Players   []Peer        // player i plays at Players[i]; a peer may have several
	TickRate  int           // frames a second; 0 means 60
	Seed      uint64        // 0: drawn by the peers together
	Settings  string        // the game's own: stage, rules, a hash of the level
	Authority Authority     // the zero value is a mesh of equals
	HashEvery int           // compare the state of every Nth frame; 0 means every frame
	Repair    Repair        // the zero value ends the match on a desync
	HoldSeats time.Duration // how long a leaver's token can take its seats back; 0 means never

	// Successors are the peers that take over from an authority that is gone, in order. Each must play,
	// and the transport must reach every other peer from it. Empty means that the match ends with its
	// authority. A mesh needs none.
	Successors []Peer

	// Resume, if set, is a file from Session.Save. The match starts at its frame and from its state, after
	// an Init with its set-up. Its seed, settings, choices and tick rate take the place of Config's, at
	// every peer. Players has its number of seats, each for any peer or left open.
	//
	// One player or authority that has it is enough: the others are sent it. Those that have one must
	// have the same. A watcher's is not used, nor that of a peer that finds the match running.
	Resume []byte

	// StartState, if set, is state 0 in place of what Init leaves: bytes from snapshot's Codec.Append.
	// In a mesh it is equal at every player. Under an authority only the authority's counts.
	StartState []byte

	Transport    Transport      // nil: every player is local. Closing a session leaves it open
	Choices      map[int]string // by local player: a character, a colour; told to all before the start
	InputDelay   Delay          // the zero value follows the network
	Timeout      time.Duration  // how long a peer may be silent or withhold its input; 0 means 10 s
	StartTimeout time.Duration  // the same until frame 0, as levels take time to load; 0 means 6 × Timeout
	Record       io.Writer      // optional: the match as a replay. Update calls it, so it must not block
	Logger       *slog.Logger   // optional
	Rand         io.Reader      // the source of nonces; nil means crypto/rand. A seeded one makes a test repeat

	// MaxSteps is the most new frames that one Update steps, so that catching up with a slow Step does
	// not freeze the picture. A rollback adds those that it steps again, which its window bounds. The loop
	// must call Update more than TickRate/MaxSteps times a second, or this peer never catches up. 0, like
	// any larger number, means a quarter of a second's frames, and at least 4.
	MaxSteps int

	// KeyFrameEvery is the frames between two whole states in Record. Fewer make seeking quicker and the
	// file larger. 0 means 600, or as many more as keep the states within 15 MB an hour.
	KeyFrameEvery int

	// KeepLast is how much of the past this peer keeps for Session.Clip, the kill-cam and rewinding: at
	// most 10 minutes. It costs the inputs of that time, and up to five copies of the state.
	KeepLast time.Duration

	// Messages lets this peer send, take and pass on the messages of Session.SendMessage.
	Messages bool

	// Ready, if set, holds back this peer's Init until it has once returned true, as for a map that is
	// still on its way. Update calls it. A match's first players wait for each other for StartTimeout,
	// which starts anew while a message of over 4 KiB is arriving at one of them.
	Ready func() bool

	// Join lets this peer enter the match if it is already running. It asks for the seats that
	// Players gives it: ones that were left open, or its old ones, which need their Token.
	Join bool

	// Token is a secret of this peer's choosing, such as crypto/rand.Text(). Given at the start and
	// again with Join, it proves who held a seat. It never leaves this peer.
	Token string

	// Reconnect is for how long this peer tries to get back into a match that it lost to silence; 0 means
	// never. It does so within the same session, with the events Reconnecting and Reconnected. A player
	// needs HoldSeats, and is given a Token if it has none. In a mesh, set it at every player.
	Reconnect time.Duration

	// Watchers are the peers that may watch from this one. A peer that finds itself here watches.
	Watchers []Peer

	// Admit, if set, decides on peers that ask to watch and are not in Watchers (refused by
	// default), and on those that ask for an open seat (admitted by default).
	Admit func(peer Peer, watcher bool) bool

	// WatchDelay holds back what this peer shows to watchers, against peeking: at most 10 minutes.
	// The peer keeps the inputs of that time, and up to four more copies of the state.
	WatchDelay time.Duration

	// Sources are the peers that a watcher asks for the match, in turn: players or other watchers.
	// Empty means the authority, or in a mesh the players.
	Sources []Peer
}

// Delay is the number of frames between reading an input and stepping it. The zero value follows
// the network.
type Delay struct {
	frames int
	fixed  bool
}

// FixedDelay returns a delay of 0 to [MaxDelay] frames that does not follow the network.
func FixedDelay(frames int) Delay { return Delay{frames: frames, fixed: true} }

// Fixed returns the frames given to [FixedDelay], or false for the zero value.
func (d Delay) Fixed() (frames int, ok bool) { return d.frames, d.fixed }

// Authority says who decides the inputs of each frame. The zero value is a mesh: each peer decides
// its own, and all wait for each other.
type Authority struct {
	peer Peer
	set  bool
}

// AuthorityAt gives the decision to one peer, which need not play. The others talk to it alone.
func AuthorityAt(peer Peer) Authority { return Authority{peer: peer, set: true} }

// Peer returns the peer given to [AuthorityAt], or false for a mesh.
func (a Authority) Peer() (peer Peer, ok bool) { return a.peer, a.set }

// Repair says whose state a peer takes, on trust, after a desync. The zero value takes none.
// Under an authority, either kind takes the authority's.
type Repair struct {
	times   int
	trusted Peer
	named   bool
}

// RepairFromMajority repairs from the state that more than half of the peers hold. A peer that
// needs more than times repairs is dropped.
func RepairFromMajority(times int) Repair { return Repair{times: times} }

// RepairFrom repairs from the trusted peer's state, or from the majority's once that peer has left.
// A peer that needs more than times repairs is dropped.
func RepairFrom(trusted Peer, times int) Repair {
	return Repair{times: times, trusted: trusted, named: true}
}

// Times returns how many repairs one peer may take.
func (r Repair) Times() int { return r.times }

// Trusted returns the peer given to [RepairFrom], or false.
func (r Repair) Trusted() (peer Peer, ok bool) { return r.trusted, r.named }
