package signaling

import (
	"context"
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// place finds the room that a client asks for, and seats it there.
func (in *instance) place(ctx context.Context, c *client, e entry) (*room, error) {
	switch {
	case e.hello.NewCode:
		return in.enterNewCode(ctx, c, e)
	case e.hello.Quick != "" && e.resume != nil:
		// The ID is a secret of the room's members, so a key opens no room but its own.
		e.hello.Code, e.resume.Room.Started = e.resume.Room.Code, true
	case e.hello.Quick != "":
		return in.enterQuick(ctx, c, e)
	}
	return in.enter(ctx, c, e)
}

func (in *instance) enterNewCode(ctx context.Context, c *client, e entry) (*room, error) {
	for {
		e.hello.Code = protocol.NewCode()
		if r, err := in.enter(ctx, c, e); !errors.Is(err, errTaken) {
			return r, err
		}
	}
}

// enterQuick seats a client in the room that its queue is filling. A queue is one value in the
// store, that room's code, and whoever finds the room complete replaces it.
func (in *instance) enterQuick(ctx context.Context, c *client, e entry) (*room, error) {
	h := e.hello
	e.queue = fmt.Sprintf("quick/%d/%d/%s", h.Size, max(h.Size, h.Capacity), h.Quick)
	for full := ""; ; full = e.hello.Code {
		err := swap(ctx, in.store, e.queue, func(code []byte) ([]byte, error) {
			if e.hello.Code = string(code); code == nil || e.hello.Code == full {
				e.hello.Code = protocol.NewCode()
			}
			return []byte(e.hello.Code), nil
		})
		if err != nil {
			return nil, err
		}
		if r, err := in.enter(ctx, c, e); !errors.Is(err, errTaken) {
			return r, err
		}
	}
}

// tendQueue keeps a queue alive while its room waits, and removes it when the room no longer does.
func (in *instance) tendQueue(ctx context.Context, before, after *record) {
	if before.Queue == "" || before.Started {
		return
	}
	code := []byte(before.Code)
	next := code
	if !after.exists() || after.Started {
		next = nil
	}
	_, err := in.store.Swap(ctx, before.Queue, code, next, recordTTL)
	in.check(err)
}
