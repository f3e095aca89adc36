package ledger

import "slices"

// Predict turns a cell into the game's guess for a frame that lies some frames ahead of it.
type Predict func(cell []byte, frame int64, ahead int)

// Lanes makes rows from lanes. Where a lane has not come far enough, or there is none, it guesses.
type Lanes struct {
	// Partial is set at an authority's client, which holds no lane but its own.
	Partial bool

	all         []*Lane // by member
	newestFinal []byte  // the cells of the newest final row
	changed     bool

	inputSize int
	predict   Predict
}

func (ls *Lanes) width(players int) int { return players * (ls.inputSize + 1) }

func (ls *Lanes) open(roster *Roster, players int, frame int64) {
	*ls = Lanes{inputSize: ls.inputSize, predict: ls.predict, newestFinal: make([]byte, ls.width(players))}
	for _, m := range roster.Members() {
		for _, seat := range m.Seats {
			if m.Present(frame) {
				ls.newestFinal[ls.width(seat)] = 1
			}
		}
	}
}

// New returns an empty lane whose first frame is the member's, or since if that is later.
func (ls *Lanes) New(m *Member, since int64) *Lane {
	return &Lane{Member: m, Rows: NewLog(max(m.From, since), ls.width(len(m.Seats))), ClosedAt: Never}
}

// Add makes a lane count towards the rows. Lanes are added in the order of their members' IDs.
func (ls *Lanes) Add(lane *Lane) {
	ls.all = append(ls.all, lane)
	ls.changed = true
}

// Remove takes a lane out again.
func (ls *Lanes) Remove(lane *Lane) {
	ls.all = slices.DeleteFunc(ls.all, func(other *Lane) bool { return other == lane })
}

// Clear takes all lanes out.
func (ls *Lanes) Clear() { ls.all = nil }

// Changed notes that something has come which the guesses so far may not have foreseen.
func (ls *Lanes) Changed() { ls.changed = true }

// TakeChanged reports whether a guess may differ from what it was at the last call.
func (ls *Lanes) TakeChanged() bool {
	changed := ls.changed || ls.predict != nil
	ls.changed = false
	return changed
}

// compose fills a row for a frame at or after final, the first that is not final.
func (ls *Lanes) compose(row *Row, frame, final int64) {
	copy(row.Cells, ls.newestFinal)
	row.ClearItems()
	if ls.Partial && ls.predict != nil {
		for player := range len(row.Cells) / ls.width(1) {
			ls.predict(row.Cell(player, ls.inputSize), frame, int(frame-final)+1)
		}
	}
	for _, lane := range ls.all {
		switch {
		case lane.LeftAt != Never || frame < lane.From:
		case frame >= lane.ClosedAt:
			for _, seat := range lane.Seats {
				clear(row.Cell(seat, ls.inputSize))
			}
			if frame == lane.ClosedAt {
				row.Items = append(row.Items, LeaveItem(lane.Member, lane.ClosedFor))
			}
		default:
			ls.place(row, lane, frame)
		}
	}
}

// place puts a lane's frame into a row, or the guess from its newest one.
func (ls *Lanes) place(row *Row, lane *Lane, frame int64) {
	row.Items = AppendArrivals(row.Items, lane.Member, frame)
	newest := min(frame, lane.Rows.End()-1)
	if newest < lane.Rows.Start() {
		for _, seat := range lane.Seats {
			row.Cell(seat, ls.inputSize)[0] = 1
		}
		return
	}
	own := lane.Rows.At(newest)
	for i, seat := range lane.Seats {
		cell := row.Cell(seat, ls.inputSize)
		copy(cell, own.Cell(i, ls.inputSize))
		if newest < frame && ls.predict != nil {
			ls.predict(cell, frame, int(frame-newest))
		}
	}
	if newest == frame && len(own.Items) > 0 {
		row.Items = append(row.Items, own.Items...)
	}
}

// AppendArrivals announces a member's players that were absent before, if this is their first frame.
func AppendArrivals(items []Item, m *Member, frame int64) []Item {
	if frame != m.From {
		return items
	}
	for i, seat := range m.Seats {
		if m.arrives(seat) {
			items = append(items, Item{Kind: Arrival, Player: seat, Body: []byte(m.Choices[i])})
		}
	}
	return items
}
