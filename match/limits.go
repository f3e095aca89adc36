package match

// The limits of a match. Going past one is an error that names it.
const (
	MaxPlayers  = 256
	MaxInput    = 64        // bytes of an input type
	MaxCommand  = 128 << 10 // bytes of one command, as package snapshot encodes it
	MaxMessage  = 16 << 20  // bytes of one message beside the match
	MaxChannels = 16        // channels of such messages
	MaxChoice   = 1 << 10   // bytes of one player's choice
	MaxState    = 64 << 20  // bytes of a state that is sent to a peer or read from a file
	MaxSettings = 64 << 20  // bytes of Config.Settings, in a match that is recorded or saved
	MaxDelay    = 240       // frames of input delay, and of a rollback window
	MaxTickRate = 10000     // frames a second
)
