package match

import "time"

// Stats are the figures for a connection meter. Counts run from the session's first Update.
type Stats struct {
	Agreed   int64 // the newest frame whose hash matched the other players'; -1 before any
	TickRate int   // frames a second, now
	Delay    int   // frames of input delay, now
	Window   int   // frames that prediction may run ahead, now; 0 in lockstep

	Authority Authority // who decides the frames, now

	Rollbacks       int64
	RolledBack      int64 // frames taken back by all rollbacks together
	DeepestRollback int

	Stalls     int64         // times that a frame was due and had to wait
	Stalled    time.Duration // the time spent so
	WaitingFor []Peer        // who holds up the start or the next frame, now
	LastStall  Stall         // the newest that a player would have noticed; zero before any
	Hitch      time.Duration // the longest unusual time between two Updates in the last 10 s, or 0

	Replaced int64 // frames on which the authority used other inputs than this peer's, late or overruled

	PacketsSent, PacketsReceived int64
	BytesSent, BytesReceived     int64
	Discarded                    Discarded

	Reachable []Peer // the other peers that a message would reach now, watchers too, by number

	Peers []PeerStats // each peer that this one exchanges packets with, by number
}

// Discarded counts the received packets that were not used, by reason.
type Discarded struct {
	Malformed int64 // not a packet of this protocol
	Foreign   int64 // from another match or session, or damaged on the way
	Stale     int64 // repeated, long overtaken, or from a peer that has left
}

// PeerStats describe the link to one peer, and that peer's machine. A slow link shows in RoundTrip
// and Loss; a slow machine in LoopTime, Hitch and Behind.
type PeerStats struct {
	Peer    Peer
	Watcher bool

	RoundTrip time.Duration // as the game feels it: with the wait for each side's next Update
	Jitter    time.Duration // the round trip's mean deviation
	Loss      float64       // the share of packets lost, 0 to 1, in the worse direction
	Silent    time.Duration // since its last packet

	Lead     float64       // frames that its clock is ahead of this peer's; its state's, if that is far from its clock
	Behind   int64         // frames that its newest state is behind this peer's, or 0
	Delay    int           // its input delay, in frames
	LoopTime time.Duration // the mean time between its Update calls
	Hitch    time.Duration // the longest unusual time between two of them in the last 10 s, or 0

	BytesSent, BytesReceived int64
}
