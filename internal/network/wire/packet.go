package wire

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// Version is the version of the wire protocol.
const Version = 2

// A packet's first byte. Below 0x80 it is a tick packet's flags.
const (
	KindHello   = 0xF0
	KindBulk    = 0xF1
	KindBulkAck = 0xF2
	KindGoodbye = 0xF3
	KindSide    = 0xF4
	KindSideAck = 0xF5
)

const sealSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Key returns the key that seals packets from one session to another.
func Key(sender, receiver uint64) uint32 { return uint32(field.Mix(field.Mix(0, sender), receiver)) }

// Seal appends a checksum that depends on the key. It keeps out damaged packets and those of other
// sessions, but not forged ones: the transport vouches for the sender.
func Seal(packet []byte, key uint32) []byte {
	return binary.LittleEndian.AppendUint32(packet, crc32.Update(key, castagnoli, packet))
}

// Unseal returns the packet without its checksum, if it was sealed with the key.
func Unseal(packet []byte, key uint32) (body []byte, ok bool) {
	n := len(packet) - sealSize
	if n < 1 {
		return nil, false
	}
	return packet[:n], crc32.Update(key, castagnoli, packet[:n]) == binary.LittleEndian.Uint32(packet[n:])
}

// Expand returns the number nearest to near whose low bits are those given.
func Expand(low uint16, bits uint, near int64) int64 {
	return near + (int64(low)-near)<<(64-bits)>>(64-bits)
}

// Hello opens a link. Each side names its nonce and repeats the other's.
type Hello struct {
	MayJoin     bool // the sender may enter a running match
	Nonce       uint64
	Heard       uint64 // the receiver's nonce, or 0 if not known yet
	Stamp, Echo uint16 // Echo counts only with Heard
}

// AppendVersion appends the four bytes that begin a hello in every version of the protocol. Alone,
// they answer a hello of another version.
func AppendVersion(dst []byte) []byte { return append(dst, KindHello, 'F', 'L', Version) }

// VersionOf returns the version that a hello or a bare answer names.
func VersionOf(packet []byte) (version int, bare, ok bool) {
	if len(packet) < 4 || packet[0] != KindHello || packet[1] != 'F' || packet[2] != 'L' {
		return 0, false, false
	}
	bare = len(packet) == 4+sealSize
	_, ok = Unseal(packet, 0)
	return int(packet[3]), bare, ok
}

// Append appends the hello, unsealed. Its key is 0.
func (h Hello) Append(dst []byte) []byte {
	dst = field.AppendBool(AppendVersion(dst), h.MayJoin)
	dst = binary.LittleEndian.AppendUint64(dst, h.Nonce)
	dst = binary.LittleEndian.AppendUint64(dst, h.Heard)
	dst = binary.LittleEndian.AppendUint16(dst, h.Stamp)
	return binary.LittleEndian.AppendUint16(dst, h.Echo)
}

// ParseHello reads a sealed packet for which VersionOf gave this version.
func ParseHello(packet []byte) (Hello, bool) {
	r := field.NewReader(packet)
	r.Take(4)
	h := Hello{MayJoin: r.Bool(), Nonce: r.Uint64(), Heard: r.Uint64(), Stamp: r.Uint16(), Echo: r.Uint16()}
	r.Take(sealSize)
	return h, r.Done() && h.Nonce != 0
}

// Reason is why a link was closed.
type Reason byte

// The reasons of a goodbye.
const (
	Left       Reason = iota // the sender closed its session or is done with this link
	Failed                   // the sender's game panicked
	Mismatch                 // the set-ups differ
	Desync                   // the match ended on a desync at Frame
	Dropped                  // the sender goes on without the receiver
	Refused                  // the receiver may not join or watch
	Kicked                   // the game dropped the receiver, which must not try again
	Replaced                 // the receiver was the authority, and a successor has been elected
	HandedOver               // the sender is the authority no more, and plays on under a new nonce
)

// Goodbye closes a link.
type Goodbye struct {
	Reason Reason
	Frame  int64
	Text   string
	Why    match.Reason // that the sender is leaving, or goes on without the receiver; 0 if Reason says enough
}

// Cause returns why the link's two sides no longer play together.
func (g Goodbye) Cause() match.Reason {
	switch {
	case g.Why != 0:
		return g.Why
	case g.Reason == Left:
		return match.ReasonQuit
	case g.Reason == Kicked:
		return match.ReasonDropped
	}
	return match.ReasonFailed
}

// Append appends the goodbye, unsealed.
func (g Goodbye) Append(dst []byte) []byte {
	dst = field.AppendCount(append(dst, KindGoodbye, byte(g.Reason)), g.Frame)
	return ledger.AppendLastReason(field.AppendBytes(dst, field.Clip(g.Text)), g.Why)
}

// ParseGoodbye reads an unsealed goodbye.
func ParseGoodbye(body []byte) (Goodbye, bool) {
	r := field.NewReader(body)
	r.Byte()
	g := Goodbye{Reason: Reason(r.Int(int(HandedOver))), Frame: r.Frame(), Text: r.Line(), Why: ledger.ReadLastReason(&r)}
	return g, r.Done()
}
