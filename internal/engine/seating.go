package engine

import "fmt"

// Seating says of a local player, each time that it has been read, whether it takes part in that
// frame, and how many frames behind it the player was looking, up to match.MaxDelay.
type Seating func(player int) (present bool, behind uint8)

// SetSeating lets an authority's local players come and go, as those of thin clients do.
func SetSeating(session any, seating Seating) error {
	s, ours := session.(interface{ setSeating(Seating) error })
	if !ours {
		return fmt.Errorf("a %T is not a session of package lockstep or rollback", session)
	}
	return s.setSeating(seating)
}

func (s *Session[S, I]) setSeating(seating Seating) error {
	if config := s.engine.Config; !config.Hosts() {
		return fmt.Errorf("peer %d is not the match's authority; set Config.Authority to match.AuthorityAt(%[1]d)", config.Self)
	}
	s.timeline.Seating = seating
	return nil
}
