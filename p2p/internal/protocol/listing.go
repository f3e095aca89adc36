package protocol

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// MaxListing is the limit of a [Listing], in bytes of JSON.
const MaxListing = 1 << 10

// Listing is how a member shows its room in the list of public ones. The zero value shows nothing.
type Listing struct {
	Game string `json:"game"`
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
}

// Check refuses a listing that is too large, or that JSON would change.
func (l Listing) Check() error {
	if l == (Listing{}) {
		return nil
	}
	if err := checkGame(l.Game); err != nil {
		return err
	}
	if !utf8.ValidString(l.Name) || !utf8.ValidString(l.Text) {
		return errors.New("the Listing holds a string that is not UTF-8; write binary data in hex or base64")
	}
	if n := len(Encode(l)); n > MaxListing {
		return fmt.Errorf("the Listing has %d bytes as JSON, and the limit is %d", n, MaxListing)
	}
	return nil
}

func checkGame(game string) error {
	if game == "" || len(game) > MaxName || !utf8.ValidString(game) {
		return fmt.Errorf("a list of rooms needs a Game, in UTF-8 of 1 to %d bytes", MaxName)
	}
	return nil
}

// ListRequest asks for a [Page] in place of a room.
type ListRequest struct {
	Game  string `json:"game"`
	After int64  `json:"after,omitempty"` // the Next of the page before
}

// Page is some of a game's public rooms, oldest first.
type Page struct {
	Rooms []PublicRoom `json:"rooms,omitempty"`
	Next  int64        `json:"next,omitempty"` // 0 on the last page
}

// PublicRoom is one room of a [Page].
type PublicRoom struct {
	Room     string  `json:"room,omitempty"`
	Code     string  `json:"code,omitempty"`
	Listing  Listing `json:"listing"`
	Size     int     `json:"size"`
	Capacity int     `json:"capacity"`
	Players  int     `json:"players,omitempty"`
	Watchers int     `json:"watchers,omitempty"`
	Started  bool    `json:"started,omitempty"`
	Full     bool    `json:"full,omitempty"`
}
