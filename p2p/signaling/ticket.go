package signaling

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	minSecret = 16
	clockSkew = time.Minute // by which the signer's clock may be ahead
)

// Tickets signs and checks the tickets that let a client in: a game's login service signs one, the
// game puts it in p2p.Config.Ticket, and the server has [Tickets.Admit] as its Config.Admit.
//
// A ticket is a JWT signed with HS256, so a service in any language can make one. It needs the
// claim "exp", and may have "room" and "watcher", as in [Ticket].
//
// Make one with [NewTickets]. The zero value has no secret, and refuses everything.
type Tickets struct{ secret []byte }

// Ticket is what a signed ticket allows.
type Ticket struct {
	Expires time.Time // it is checked on each reconnection too, so let it outlast the match
	Room    string    // if set, only the room with this name, code or quick match key
	Watcher bool      // only as a watcher
}

// NewTickets takes the secret that the signer and the server share, of 16 bytes or more.
func NewTickets(secret string) (*Tickets, error) {
	if len(secret) < minSecret {
		return nil, fmt.Errorf("signaling: the ticket secret has %d bytes; use %d or more random ones", len(secret), minSecret)
	}
	return &Tickets{secret: []byte(secret)}, nil
}

var errNoSecret = errors.New("signaling: these Tickets have no secret; make them with NewTickets")

// key guards against the zero value, with whose empty secret anyone could sign.
func (t *Tickets) key(*jwt.Token) (any, error) {
	if t == nil || t.secret == nil {
		return nil, errNoSecret
	}
	return t.secret, nil
}

// Sign returns the ticket as a string.
func (t *Tickets) Sign(ticket Ticket) (string, error) {
	if ticket.Expires.IsZero() {
		return "", errors.New("signaling: a ticket needs a time at which it Expires")
	}
	key, err := t.key(nil)
	if err != nil {
		return "", err
	}
	claims := jwt.MapClaims{"exp": ticket.Expires.Unix()}
	if ticket.Room != "" {
		claims["room"] = ticket.Room
	}
	if ticket.Watcher {
		claims["watcher"] = true
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
}

// Admit lets in a client whose ticket allows what it asks for.
func (t *Tickets) Admit(_ context.Context, request Request) error {
	if request.Ticket == "" {
		return errors.New("this server needs a Ticket")
	}
	ticket, err := t.parse(request.Ticket)
	switch {
	case err != nil:
		return fmt.Errorf("the ticket is not valid: %w", err)
	case ticket.Room != "" && ticket.Room != cmp.Or(request.Room, request.Quick, request.Code):
		return fmt.Errorf("the ticket is for the room %q", ticket.Room)
	case ticket.Watcher && !request.Watcher && request.List == "":
		return errors.New("the ticket is for a watcher")
	}
	return nil
}

// parse reads only the claims that count here, so the others may have whatever type the signer's
// language gave them, such as a number for "sub".
func (t *Tickets) parse(signed string) (ticket Ticket, err error) {
	claims := jwt.MapClaims{}
	_, err = jwt.ParseWithClaims(strings.TrimSpace(signed), claims, t.key, jwt.WithValidMethods([]string{"HS256"}),
		jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew), jwt.WithJSONNumber(), jwt.WithPaddingAllowed())
	if err != nil {
		return ticket, err
	}
	expires, _ := claims.GetExpirationTime() // the parser has checked it
	ticket.Expires = expires.Time
	if !time.Now().Before(ticket.Expires) {
		return ticket, jwt.ErrTokenExpired // the leeway is for "nbf" alone
	}
	switch room := claims["room"].(type) {
	case nil:
	case string:
		ticket.Room = room
	case json.Number:
		ticket.Room = room.String()
	default:
		return ticket, errors.New(`its "room" is not a string`)
	}
	switch watcher := claims["watcher"].(type) {
	case nil:
	case bool:
		ticket.Watcher = watcher
	default:
		return ticket, errors.New(`its "watcher" is neither true nor false`)
	}
	return ticket, nil
}
