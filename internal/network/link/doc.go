// Package link turns a transport's datagrams into links between sessions. A link has two streams
// of messages that arrive once and in order: an urgent one, which is repeated ahead of any loss so
// that inputs never wait for a retransmission, and a bulk one, which is paced so that it stays out
// of the urgent one's way. Beside them, each packet carries the newest of a few values for which
// only the newest matters.
//
// A link belongs to one pair of nonces, so nothing from another match or from a restarted process
// gets into it. Whatever a peer sends, a link's buffers stay within the bounds in stream.go.
package link
