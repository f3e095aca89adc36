package match

import "fmt"

// Message is what a peer gave to Session.SendMessage for this one. Data is the receiver's to keep.
type Message struct {
	From    Peer
	Channel int
	Data    []byte
}

func (e Message) String() string {
	return fmt.Sprintf("a message of %d bytes from peer %d on channel %d", len(e.Data), e.From, e.Channel)
}

// MessageProgress says how much of the oldest message on a channel has reached its receiver. The
// receiver gets it until the Message comes. The sender gets it too, and for every message that has
// arrived a last one, in which Bytes is Total.
type MessageProgress struct {
	From, To     Peer
	Channel      int
	Bytes, Total int
}

func (e MessageProgress) String() string {
	return fmt.Sprintf("peer %d has %d of %d bytes from peer %d on channel %d", e.To, e.Bytes, e.Total, e.From, e.Channel)
}

// MessageLost means that this peer has given up a message, since its receiver has gone, has started a
// new session or takes no more. It may have arrived all the same. Data is for reading only.
type MessageLost struct {
	To      Peer
	Channel int
	Data    []byte
}

func (e MessageLost) String() string {
	return fmt.Sprintf("a message of %d bytes on channel %d may not have reached peer %d", len(e.Data), e.Channel, e.To)
}
