package replica

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// What a client says, on its link's urgent stream. docs/thin.md has the layout of every message.
const (
	kindInput wire.Kind = iota
	kindTerms
	kindCommand
)

// What a host says. It uses the bulk stream, which spends none of the budget on repeats until
// something is lost.
const (
	kindWelcome wire.Kind = iota + 1
	kindAppear
	kindVanish
	kindEffect
	kindOverruled
	kindRate
	kindFinished
)

const (
	// versions is how many of a thing's last values both sides keep, for a change to be coded against.
	versions = 16
	// commandWindow is how many commands of one client may be waiting for their frames.
	commandWindow = 32
	// maxSlots leaves room for the things whose vanishing is still on its way.
	maxSlots = 8 * maxThings
)

// terms are what must be equal at a host and its client.
type terms struct {
	name    string
	layouts [len(termNames)]uint64
}

var termNames = [...]string{"the input type", "the thing type", "Game.Commands", "Game.Effects"}

func (r *rules[S, I, V]) terms() terms {
	t := terms{name: field.Clip(r.Name)}
	for i, codecs := range [][]*plan.Plan{{r.base.Input.Plan}, {r.value.Plan}, r.base.Commands, r.effects} {
		var text []byte
		for _, codec := range codecs {
			text = field.AppendBytes(text, codec.Layout().String())
		}
		sum := digest.Sum(text)
		t.layouts[i] = binary.LittleEndian.Uint64(sum[:])
	}
	return t
}

func (t terms) append(dst []byte) []byte {
	dst = field.AppendBytes(dst, t.name)
	for _, layout := range t.layouts {
		dst = binary.LittleEndian.AppendUint64(dst, layout)
	}
	return dst
}

func readTerms(r *field.Reader) terms {
	t := terms{name: r.Text(field.MaxText)}
	for i := range t.layouts {
		t.layouts[i] = r.Uint64()
	}
	return t
}

// difference returns the first way in which a client's terms differ from these, or "".
func (t terms) difference(client terms) string {
	if t.name != client.name {
		return fmt.Sprintf("Game.Name is %q at the host and %q at the client", t.name, client.name)
	}
	for i, name := range termNames {
		if t.layouts[i] != client.layouts[i] {
			return fmt.Sprintf("the layout of %s differs between the host and the client; build both from the same source", name)
		}
	}
	return ""
}

// steer is the host's word on a client's clock.
type steer int

const (
	steady steer = iota
	faster
	slower
)

// header begins an update. Changed values follow it.
type header struct {
	seq      int64 // counts from 1
	frame    int64 // of the state that the values are from
	stepped  int64 // the client's inputs that this state has used up
	commands int   // the client's commands that the host has passed on, modulo 2 × commandWindow
	steer    steer
	own      int // the slot of the client's own thing, or noSlot
}

const noSlot = -1

func (h *header) append(dst []byte) []byte {
	dst = append(dst, partUpdate)
	dst = field.AppendCount(dst, h.seq)
	dst = field.AppendCount(dst, h.frame)
	dst = field.AppendCount(dst, h.stepped)
	dst = append(dst, byte(h.commands%(2*commandWindow))<<2|byte(h.steer))
	return field.AppendCount(dst, h.own+1)
}

func readHeader(r *field.Reader) header {
	r.Byte()
	h := header{seq: r.Frame(), frame: r.Frame(), stepped: r.Frame()}
	both := r.Byte()
	h.commands, h.steer = int(both>>2), steer(both&3)
	h.own = r.Int(maxSlots) - 1
	return h
}

// receipt says which updates a client has applied.
type receipt struct {
	newest int64
	mask   uint32 // bit i: update newest-i
}

func (r *receipt) add(seq int64) {
	r.mask = r.mask<<(seq-r.newest) | 1
	r.newest = seq
}

func (r receipt) has(seq int64) bool { return seq <= r.newest && r.mask>>(r.newest-seq)&1 != 0 }

func (r receipt) append(dst []byte) []byte {
	dst = field.AppendCount(append(dst, partReceipt), r.newest)
	return binary.LittleEndian.AppendUint32(dst, r.mask)
}

func readReceipt(r *field.Reader) receipt {
	r.Byte()
	return receipt{newest: r.Frame(), mask: r.Uint32()}
}

// appendID appends twice the id, or for one too large for that a 1 and all its bits.
func appendID(dst []byte, id ID) []byte {
	if id>>62 == 0 {
		return field.AppendCount(dst, int64(id<<1))
	}
	return binary.LittleEndian.AppendUint64(append(dst, 1), uint64(id))
}

func readID(r *field.Reader) ID {
	if short := r.Count(math.MaxInt64); short != 1 {
		return ID(short >> 1)
	}
	return ID(r.Uint64())
}
