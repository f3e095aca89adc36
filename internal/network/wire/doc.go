// Package wire is the encoding of fields and packets. Nothing here panics or allocates on what a
// peer or a file says.
package wire
