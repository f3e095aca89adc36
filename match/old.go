package match

// Old is a state that another version of the game stored, as [Game.Migrate] reads it. It is
// implemented by this module only, and may gain methods.
//
// A path uses the old names, as Go spells them: `Actors[3].Bag["gold"]`. It goes through pointers and
// interfaces by itself. The empty path is the whole state.
type Old interface {
	// Game returns the Game.Name that the state was stored under.
	Game() string

	// Has reports whether there is a value at a path.
	Has(path string) bool

	// Read fills a variable of any type from the value at a path. Its fields are matched by name,
	// so it need declare only those of interest. It has pointers where the old value had them:
	//
	//	var units []struct{ HP string }
	//	err := old.Read("Units", &units)
	Read(path string, into any) error
}
