// Package link turns a transport's datagrams into links between sessions. A link has three streams
// of messages that arrive once and in order. The urgent one is repeated ahead of any loss, so that
// inputs never wait for a retransmission. The bulk one, for states and large commands, and the side
// one, for the game's own messages, are paced so that they stay out of its way. Beside them, each
// packet carries the newest of a few values for which only the newest matters.
//
// A link belongs to one pair of nonces, so nothing from another match or from a restarted process
// gets into it. Whatever a peer sends, a link's buffers stay within the bounds in stream.go.
package link
