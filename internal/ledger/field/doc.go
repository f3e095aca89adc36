// Package field encodes the numbers, bytes and text that rows, packets and files are made of.
// Nothing here panics on what a peer or a file says.
package field
