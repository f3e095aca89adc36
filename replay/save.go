package replay

import (
	"io"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/match"
)

// Save writes the present state as a save, for Config.Resume: a match can go on from any moment of a
// replay. A replay does not know the peers' numbers, so each player is noted at the peer of its own.
func (r *Replay[S, I]) Save(w io.Writer) error {
	return r.do(func() error {
		if err := r.seek(r.frame); err != nil {
			return err
		}
		players, err := r.seated()
		if err != nil {
			return err
		}
		save := record.Save{
			Header: r.file.Header, Frame: r.frame, Players: players,
			Finished: r.file.Finished && r.frame == r.file.Last, Bytes: r.rules.State.Append(nil, r.state),
		}
		if err := r.instance.Loadable(save.Bytes); err != nil {
			return err
		}
		save.Floats = r.rules.State.Floats()
		save.Game, save.Shape, save.TickRate, save.Platform = r.rules.Game.Name, record.ShapeOf(r.rules), r.TickRate(), ""
		return save.Write(w)
	})
}

// seated returns who was present in the row that led to the present state, or else in the next.
func (r *Replay[S, I]) seated() ([]match.Peer, error) {
	f := r.file
	if f.Kind == record.SaveFile {
		return f.Players, nil
	}
	row := max(r.frame-1, f.First)
	cursor := f.From(f.Keys[f.KeyBefore(row)])
	for cursor.Frame <= row && row < f.Last {
		if err := cursor.Next(); err != nil {
			return nil, err
		}
	}
	players := make([]match.Peer, f.Setup.Players)
	for player := range players {
		players[player] = match.Peer(player)
		if row < f.Last && cursor.Row.Cell(player, f.InputSize())[0] == 0 {
			players[player] = match.OpenSeat
		}
	}
	return players, nil
}
