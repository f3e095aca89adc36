package replica

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/match"
)

// guestState is how far a client has come. In any of them its link can close.
//
//	stranger ── its terms ──▶ admitted ── the match runs ──▶ served ── it holds the last view ──▶ finished
type guestState int

const (
	stranger guestState = iota
	admitted
	served
	finished
)

const (
	// commandBytes is how many bytes of commands one client may send a frame.
	commandBytes = 32
	// commandBurst is how many frames of that it may save up.
	commandBurst = 8
	// floodBan is how long a client that flooded or sent rubbish is refused.
	floodBan = 10 * time.Second
)

// guest is one client, as its host sees it.
type guest[I any] struct {
	sender
	Viewer
	state    guestState
	openedAt time.Duration
	dueAt    time.Duration // its next update
	fault    string        // what it did that no honest client does

	inputs       inputQueue[I]
	commands     ring.Queue[waitingCommand]
	commandsSent int
	commandFrame int64 // its next command waits for this frame
	overruledAt  time.Duration

	received    int64 // bytes
	load        int   // its packets and messages since loadSince
	loadSince   time.Duration
	finishedEnd int64 // the stream's length after the finish
}

// waitingCommand goes with the input that its client read next.
type waitingCommand struct {
	value any
	size  int
	input int64
}

// takePart is the port's take.
func (h *Host[S, I, V]) takePart(from match.Peer, part []byte) bool {
	g := h.byPeer[from]
	if g == nil {
		return false
	}
	g.load++
	g.received += int64(len(part))
	switch {
	case len(part) == 0:
		return true
	case part[0] < 0x80 || part[0] == wire.KindHello || part[0] == wire.KindBulkAck || part[0] == wire.KindGoodbye:
		return false
	case part[0] != partReceipt:
		return true // a client has no use for a link's other streams, whose windows are large
	}
	body, sealed := wire.Unseal(part, g.key)
	if !sealed {
		return true
	}
	r := field.NewReader(body)
	if got := readReceipt(&r); r.Done() && got.newest <= g.seq {
		g.mirror.acknowledge(got)
	} else {
		g.fault = "it acknowledged an update that was never sent"
	}
	return true
}

// takeForeign is the port's foreign. A thin client never reaches the session, which would show it everything.
func (h *Host[S, I, V]) takeForeign(from match.Peer, datagram []byte) {
	if g := h.byPeer[from]; g != nil {
		g.load++
	} else if !h.door.knows(from) {
		h.sessionSide.setAside(from, datagram)
	}
}

// hear takes a client's messages, and drops it if there is a reason.
func (h *Host[S, I, V]) hear(g *guest[I]) {
	now, l := h.watch.now, g.link
	// An honest client sends an input, a command, their packet and a receipt in a frame at most, and
	// after an outage all that was pending at once.
	elapsed := now - g.loadSince
	allowed := int((elapsed + 2*time.Second).Seconds() * float64(4*h.tickRate+200))
	for !l.Closed() && g.fault == "" && g.load <= allowed {
		kind, payload, ok := l.Urgent.Peek()
		if !ok {
			break
		}
		g.load++
		h.takeMessage(g, kind, payload)
		if !l.Closed() {
			l.Urgent.Pop()
		}
	}
	switch {
	case l.Closed():
	case l.Goodbye != nil:
		h.dismiss(g, wire.Left, "it left")
	case g.fault != "":
		h.expel(g, g.fault)
	case l.Fault() != "":
		h.expel(g, l.Fault())
	case g.load > allowed:
		h.expel(g, "it flooded the host")
	case now-l.Heard > h.timeout || g.state == stranger && now-g.openedAt > h.timeout:
		h.dismiss(g, wire.Dropped, fmt.Sprintf("the host heard nothing from it for %v", h.timeout))
	case elapsed > time.Second:
		g.load, g.loadSince = 0, now
	}
}

func (h *Host[S, I, V]) takeMessage(g *guest[I], kind wire.Kind, payload []byte) {
	r := field.NewReader(payload)
	plays := g.state >= served && g.Player != noPlayer
	switch {
	case kind == kindTerms && g.state == stranger:
		watches, theirs := r.Bool(), readTerms(&r)
		if r.Done() {
			h.admit(g, watches, theirs)
		} else {
			g.fault = "it sent malformed terms"
		}
	case kind == kindInput && plays:
		h.input.seen = r.Frame()
		if h.rules.base.Input.Decode(&h.input.input, r.Rest()) == nil && r.OK() {
			g.inputs.add(h.input, h.tickRate)
		} else {
			g.fault = "it sent bytes that are no input of this game"
		}
	case kind == kindCommand && plays:
		h.takeCommand(g, &r)
	default:
		g.fault = "it sent a message that is unknown or out of turn"
	}
}

func (h *Host[S, I, V]) takeCommand(g *guest[I], r *field.Reader) {
	item := ledger.Item{Kind: ledger.Command + ledger.Kind(r.Int(len(h.rules.Commands)))}
	item.Body = r.Bytes(maxBody)
	command, err := h.rules.base.Command(item)
	switch {
	case err != nil || !r.Done():
		g.fault = "it sent bytes that are no command of this game"
	case g.commands.Len() == commandWindow:
		g.fault = "it sent more commands than the queue holds"
	default:
		*g.commands.Push() = waitingCommand{value: command.Value, size: len(item.Body), input: g.inputs.received()}
	}
}

// passCommands gives the session the clients' commands, one from each in turn. They share the budget
// of the host's own lane, so they wait here, where a talkative client delays only itself.
func (h *Host[S, I, V]) passCommands() {
	frame := h.Frame()
	for ; h.commandFrame < frame; h.commandFrame++ {
		h.commandFrame = max(h.commandFrame, frame-commandBurst)
		h.commandBudget.NextFrame()
	}
	for idle := 0; idle < len(h.guests) && h.commandBudget.Open(); idle++ {
		h.commandTurn = (h.commandTurn + 1) % len(h.guests)
		g := h.guests[h.commandTurn]
		if g.commands.Len() == 0 || g.commandFrame > frame || !h.seats[g.Player].plays(g) {
			continue
		}
		command := g.commands.At(0)
		if command.input > g.inputs.taken || h.session.Send(g.Player, command.value) != nil {
			continue
		}
		h.commandBudget.Spend(ledger.Item{Body: anyBody[:command.size]})
		g.commandFrame = max(g.commandFrame, frame-commandBurst) + 1 + int64(command.size/commandBytes)
		g.commandsSent++
		g.commands.Pop(1)
		idle = -1
	}
}

// anyBody stands in for a command's bytes where only their number counts.
var anyBody [maxBody]byte

// serve sends a client its update, if one is due and its budget allows.
func (h *Host[S, I, V]) serve(g *guest[I], frame int64, state *S) error {
	now, stepped := h.watch.now, g.inputs.confirm(frame)
	// The slack keeps a loop at a multiple of the update rate from missing its turn by jitter.
	if now < g.dueAt-h.interval/4 {
		return nil
	}
	g.dueAt = max(g.dueAt+h.interval, now)
	if !g.earn(now, h.interval) {
		return nil
	}
	if g.state == admitted && frame > h.firstFrame {
		g.state = served
		welcome := field.AppendCount(field.AppendCount(field.AppendCount(nil, g.Player+1), frame), h.tickRate)
		g.link.Bulk.Write(kindWelcome, welcome)
	}
	if g.state != served {
		g.flushLink(now)
		return nil
	}
	g.mirror.beginRound()
	h.view.mirror = g.mirror
	h.rules.View(state, g.Viewer, &h.view)
	if g.mirror.misuse != nil {
		return fmt.Errorf("replica: Game.View for peer %d at frame %d: %w", g.Peer, frame, g.mirror.misuse)
	}
	g.mirror.endRound(&h.agenda)
	if h.end != nil && h.settled(g) {
		g.link.Bulk.Write(kindFinished, append(field.AppendCount(nil, h.end.Frame), h.end.Hash[:]...))
		g.state, g.finishedEnd = finished, g.link.Bulk.Written()
		g.flushLink(now)
		return nil
	}
	g.writeReliable(&h.agenda, frame)
	g.flushLink(now)
	g.sendValues(&h.agenda, header{frame: frame, stepped: stepped, commands: g.commandsSent, steer: g.inputs.steer})
	return nil
}

// settled reports whether a client holds all of the last view, or has had half of the timeout for it.
func (h *Host[S, I, V]) settled(g *guest[I]) bool {
	ownStale := g.mirror.own != noSlot && g.mirror.slots[g.mirror.own].stale()
	return h.agenda.empty() && !ownStale && len(g.news) == 0 || h.watch.now-h.endedAt > h.timeout/2
}
