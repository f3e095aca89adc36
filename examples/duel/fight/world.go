// Package fight is the duel's rules and its bots. It knows nothing of networks or screens.
//
// Lengths are in pixels of a stage 960 wide, with 0 at the middle of the floor and Y up. Times are
// in frames. The two sides are exact mirrors: nothing favours player 0.
package fight

import "github.com/framelock-go/framelock/fixedpoint"

// World is the whole state of a match.
type World struct {
	Fighters [2]Fighter
	Shots    [2]Shot // by owner: one each at a time

	Round  int32 // from 1
	Phase  Phase
	Clock  int32 // frames since the phase began
	Timer  int32 // frames left to fight in this round
	Freeze int32 // frames left of the pause that gives a hit its weight, or that follows an absence
	Winner int8  // of the last round, or Nobody

	Length int64 // the match's frames; 0 or waiting plays until someone has won two rounds
}

// Nobody is the winner of a drawn round.
const Nobody = -1

// Phase is a part of a round.
type Phase uint8

// The phases, in order.
const (
	Ready Phase = iota
	Fighting
	RoundOver
)

// Fighter is one player's body.
type Fighter struct {
	Pos, Vel Vec
	Facing   int8 // 1 is right, -1 left
	Health   int16
	Wins     int32

	Action Action
	Age    int32 // frames since the action began
	Stun   int32 // how long Hurt, Parry or Down lasts
	Low    bool  // crouching
	Landed bool  // this attack has hit, and cannot hit again

	Held      Buttons // in the last frame, to tell a press from a hold
	Queued    Buttons // pressed a moment ago, and still waiting for the fighter to be free
	QueuedFor int32
}

// Shot is a fireball.
type Shot struct {
	Pos     Vec
	Heading int8 // 1 is right, -1 left, and 0 means that there is none
}

// Vec is a point or a speed.
type Vec = fixedpoint.Vec2

// Action is what a fighter is doing.
type Action uint8

// The actions. Those from Punch to Cast are attacks, with a [Move] each.
const (
	Stand Action = iota
	Walk
	Jump
	Guard
	Punch
	Kick
	Sweep
	JumpKick
	Cast
	Parry // stunned by a blocked hit
	Hurt
	Down
	Cheer
)

var actionNames = [...]string{"stand", "walk", "jump", "guard", "punch", "kick", "sweep", "jumpkick", "cast", "parry", "hurt", "down", "cheer"}

func (a Action) String() string { return actionNames[a] }

// Pad is a player's input for one frame.
type Pad struct {
	Buttons        Buttons
	StickX, StickY int8 // -MaxStick to MaxStick; right and up are positive
}

// MaxStick is a stick pushed all the way.
const MaxStick = 80

// Buttons are laid out as on a GameCube pad, so that recordings of real players drive the game.
type Buttons uint16

// The buttons that the game reads.
const (
	ButtonKick  Buttons = 0x010         // Z
	ButtonGuard Buttons = 0x020 | 0x040 // R or L
	ButtonPunch Buttons = 0x100         // A
	ButtonCast  Buttons = 0x200         // B
	ButtonJump  Buttons = 0x400 | 0x800 // X or Y
)

// Cue is the effect that Step emits for a sound or a spark. It holds no position: a rollback that
// only moves a hit by a pixel should not cancel it and play it again.
type Cue struct {
	Kind   CueKind
	Player int8 // who it happened to, or who won
}

// CueKind says what happened.
type CueKind string

// The cues. Those from Bell on are emitted only once confirmed.
const (
	Swung    CueKind = "swing"
	Jumped   CueKind = "jump"
	Fired    CueKind = "fire"
	Hit      CueKind = "hit"
	HardHit  CueKind = "hardhit"
	Blocked  CueKind = "block"
	Clashed  CueKind = "clash"
	Bell     CueKind = "bell"
	KnockOut CueKind = "knockout"
	TimeUp   CueKind = "timeup"
)
