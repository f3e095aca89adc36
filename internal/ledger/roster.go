package ledger

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

const (
	// MaxNotice is the most frames between a member's admission and its first frame.
	MaxNotice = 4096

	// MaxMembers is the most members that a source may have a roster hold, with those who have lately left.
	MaxMembers = 8 * match.MaxPlayers
	// MaxProposals is the most items of the engine's own that one peer puts into a frame.
	MaxProposals = 4
	// MaxRosterItems is the most items of one row that change the roster.
	MaxRosterItems = (MaxProposals + 1) * match.MaxPlayers

	maxID = 1 << 30
)

// Roster knows who holds which seat on which frame, who decides, and how fast the match runs. All of it follows
// from the final rows alone, so every peer that holds the same rows holds the same roster.
type Roster struct {
	members []*Member // by ID
	players int
	nextID  int
	rates   []rate // by frame; the first is in force from before any frame of interest
	bans    []ban
	terms   []Term // by frame
}

type rate struct {
	after     int64 // the row that set it
	perSecond int
}

// NewRoster returns the roster of a match that starts with these members, and numbers them.
func NewRoster(players, tickRate int, founders []*Member) *Roster {
	for id, m := range founders {
		m.ID, m.Admitted, m.From, m.LeftAt = id, -1, 0, Never
	}
	return &Roster{members: founders, players: players, nextID: len(founders), rates: []rate{{-1, tickRate}}}
}

// ResumeAt makes a new roster begin at a save's frame, before which some seats were vacant.
func (ro *Roster) ResumeAt(frame int64, vacant []bool) {
	for _, m := range ro.members {
		m.From = frame
		m.Newcomers = slices.DeleteFunc(slices.Clone(m.Seats), func(seat int) bool { return !vacant[seat] })
	}
}

// Seated returns the peer of each player that had taken part when a state was reached, and OpenSeat for
// the others.
func (ro *Roster) Seated(frame int64) []match.Peer {
	players := slices.Repeat([]match.Peer{match.OpenSeat}, ro.players)
	for _, m := range ro.members {
		for _, seat := range m.Seats {
			if m.Present(frame-1) || m.From == frame && !m.arrives(seat) {
				players[seat] = m.Peer
			}
		}
	}
	return players
}

// Members returns the members by ID, some who have left among them.
func (ro *Roster) Members() []*Member { return ro.members }

// Member returns the place that a session has or had, or nil.
func (ro *Roster) Member(id Identity) *Member {
	return ro.Find(func(m *Member) bool { return m.Identity == id })
}

// Find returns the newest member that satisfies the test, or nil.
func (ro *Roster) Find(test func(*Member) bool) *Member {
	for _, m := range slices.Backward(ro.members) {
		if test(m) {
			return m
		}
	}
	return nil
}

// Holder returns the member that has a seat or had it last, even if it has been opened since, or nil.
// A member that left before its first frame never had it.
func (ro *Roster) Holder(seat int) *Member {
	return ro.Find(func(m *Member) bool { return (m.From < m.LeftAt || !m.Late()) && slices.Contains(m.Seats, seat) })
}

// TickRate returns the frames a second once the rows before a frame have taken effect.
func (ro *Roster) TickRate(frame int64) int {
	i := len(ro.rates) - 1
	for i > 0 && ro.rates[i].after >= frame {
		i--
	}
	return ro.rates[i].perSecond
}

// AdmitItem asks, in a row, that a session get its seats notice frames later.
func AdmitItem(id Identity, claim Claim, notice int) Item {
	m := Member{Identity: id, Claim: claim}
	return Item{Kind: Admit, Body: m.appendIdentity(field.AppendCount(nil, notice))}
}

// LeaveItem says, in a row, that this is the first frame without the member.
func LeaveItem(m *Member, reason match.Reason) Item {
	return Item{Kind: Leave, Body: AppendLastReason(field.AppendCount(nil, m.ID), reason)}
}

// RateItem sets, in a row, the frames a second.
func RateItem(perSecond int) Item {
	return Item{Kind: Rate, Body: field.AppendCount(nil, perSecond)}
}

// ReadRate returns the frames a second of a RateItem, or 0 if it is malformed.
func ReadRate(item Item) int {
	r := field.NewReader(item.Body)
	return r.Int(match.MaxTickRate)
}

// ReadMemberID reads a member's ID.
func ReadMemberID(r *field.Reader) int { return r.Int(maxID) }

// Apply takes the items of the next final row. One that is malformed, or asks for what is taken, is
// passed over at every peer alike.
func (ro *Roster) Apply(frame int64, items []Item) {
	for _, item := range items {
		r := field.NewReader(item.Body)
		switch item.Kind {
		case Admit:
			notice := r.Int(MaxNotice)
			if m := readIdentity(&r, ro.players); r.Done() && notice > 0 && ro.Free(m.Peer, m.Seats) && !ro.Banned(m.Peer) {
				m.ID, m.Admitted, m.From = ro.nextID, frame, frame+int64(notice)
				ro.members, ro.nextID = append(ro.members, m), ro.nextID+1
			}
		case Leave:
			id, reason := ReadMemberID(&r), ReadLastReason(&r)
			if m := ro.Find(func(m *Member) bool { return m.ID == id && m.LeftAt == Never }); m != nil && r.Done() {
				m.LeftAt, m.Reason = frame, reason
				if reason == match.ReasonDropped {
					ro.ban(m.Peer, frame)
				}
			}
		case Ban:
			if peer := readPeer(&r); r.Done() {
				ro.ban(peer, frame)
			}
		case Open:
			if peer := readPeer(&r); r.Done() {
				ro.open(peer, item.Player, frame)
			}
		case Ruling:
			ro.beginTerm(frame, item)
		case Rate:
			if perSecond := ReadRate(item); perSecond > 0 {
				if last := len(ro.rates) - 1; ro.rates[last].after == frame {
					ro.rates = ro.rates[:last]
				}
				ro.rates = append(ro.rates, rate{frame, perSecond})
			}
		}
	}
}

// Free reports whether no member is at the peer or in any of the seats.
func (ro *Roster) Free(peer match.Peer, seats []int) bool {
	return ro.Find(func(m *Member) bool {
		return m.LeftAt == Never && (m.Peer == peer || slices.ContainsFunc(seats, func(seat int) bool {
			return slices.Contains(m.Seats, seat)
		}))
	}) == nil
}

// Release forgets what no frame from this one on depends on.
func (ro *Roster) Release(frame int64) {
	for len(ro.rates) > 1 && ro.rates[1].after < frame {
		ro.rates = slices.Delete(ro.rates, 0, 1)
	}
	for len(ro.terms) > 1 && ro.terms[1].from < frame {
		ro.terms = slices.Delete(ro.terms, 0, 1)
	}
	past := Roster{members: ro.asOf(frame)}
	ro.members = slices.DeleteFunc(ro.members, func(m *Member) bool {
		return m.LeftAt < frame && !slices.ContainsFunc(m.Seats, func(seat int) bool {
			holder := past.Holder(seat)
			return holder == m || holder != nil && holder.From >= frame && holder.ID > m.ID
		})
	})
}

func (ro *Roster) asOf(frame int64) []*Member {
	return slices.DeleteFunc(slices.Clone(ro.members), func(m *Member) bool { return m.Admitted >= frame })
}

// Append encodes the roster as it was before the row of a confirmed frame, with its times relative
// to now. It leaves out the choices that no row from there on will hold.
func (ro *Roster) Append(dst []byte, frame int64, now time.Duration) []byte {
	members, nextID := ro.asOf(frame), ro.nextID
	if len(members) < len(ro.members) {
		nextID = ro.members[len(members)].ID
	}
	dst = ro.Term(frame).append(dst)
	dst = field.AppendCount(field.AppendCount(field.AppendCount(dst, ro.TickRate(frame)), nextID), len(members))
	for _, m := range members {
		told := *m
		if !m.Late() || m.From < frame || m.LeftAt < frame {
			told.Choices = make([]string, len(m.Seats))
		}
		dst = told.appendIdentity(dst)
		dst = field.AppendCount(dst, m.ID)
		dst = field.AppendCount(dst, m.Admitted+1)
		dst = field.AppendCount(dst, m.From)
		dst = field.AppendBool(dst, m.LeftAt < frame)
		if m.LeftAt < frame {
			dst = field.AppendCount(dst, m.LeftAt)
			dst = field.AppendCount(dst, (now - m.LeftTime).Milliseconds())
			dst = field.AppendCount(dst, int(m.Reason))
		}
		dst = m.appendOpenings(dst, frame)
	}
	return ro.appendBans(dst, frame)
}

// ReadRoster reads what Append wrote. Its times count from the present as 0.
func ReadRoster(r *field.Reader, players int) *Roster {
	term := readTerm(r)
	ro := &Roster{players: players, rates: []rate{{-1, r.Int(match.MaxTickRate)}}, nextID: ReadMemberID(r)}
	if term.Number > 0 {
		ro.terms = []Term{term}
	}
	if ro.rates[0].perSecond == 0 {
		r.Fail()
	}
	seats := 0
	for range r.Int(MaxMembers) {
		m := readIdentity(r, players)
		seats += len(m.Seats)
		if seats > MaxMembers {
			r.Fail()
		}
		m.ID, m.Admitted, m.From = r.Int(ro.nextID-1), r.Frame()-1, r.Frame()
		if r.Bool() {
			m.LeftAt, m.LeftTime = r.Frame(), -time.Duration(r.Count(1<<40))*time.Millisecond
			m.Reason = ReadReason(r)
		}
		m.readOpenings(r, players)
		ro.members = append(ro.members, m)
	}
	ro.readBans(r)
	return ro
}
