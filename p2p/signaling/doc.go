// Package signaling is the server where the peers of package p2p meet. It keeps the rooms, numbers
// their members and passes on the offers from which they build their links. No game packet goes
// through it, so a running match outlives it.
//
// A room is one record in a [Store], changed only by compare-and-swap, so any number of instances
// can share it. The record lives while a member is connected. Each client keeps an outline of it,
// from which the room is built again after the server or its store has restarted.
//
// The server stamps each signal with its sender and delivers it only within the sender's room.
// What a client can make it hold is bounded by [Limits].
//
// Package relay adds STUN and TURN, and package redisstore shares rooms among instances. A program
// that does not import them does not link them.
package signaling
