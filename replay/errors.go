package replay

import (
	"errors"

	"github.com/framelock-go/framelock/internal/record"
)

// Errors for errors.Is. The wrapping error says where, and what the file has instead.
var (
	// ErrNotReplay means that the file is something else.
	ErrNotReplay = record.ErrNotReplay
	// ErrVersion means that the file's format is newer than this version of framelock.
	ErrVersion = record.ErrVersion
	// ErrDamaged means that a block fails its checksum, or holds what no writer writes.
	ErrDamaged = record.ErrDamaged
	// ErrCut means that the file ends before there is anything to play. One that is cut later opens,
	// with Info.Cut set.
	ErrCut = record.ErrCut
	// ErrGame means that the file was recorded under another Game.Name.
	ErrGame = record.ErrGame
	// ErrLayout means that the state, the input or a command has other fields than in the file, or, from
	// OpenMigrated, that a value does not fit its field's new type.
	ErrLayout = record.ErrLayout
	// ErrBehind means that a Writer's queue is full, because its destination is too slow.
	ErrBehind = errors.New("the destination is too slow")
)
