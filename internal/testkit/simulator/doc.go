// Package simulator hunts faults in the protocol. One seed picks a match, its machines and what
// goes wrong; the production engine plays it in virtual time under package rig's audit; then the
// network heals and the match must end well. It has only tests:
//
//	go test ./internal/testkit/simulator                       a quick run
//	go test ./internal/testkit/simulator -seeds 20000          more seeds, from -from on
//	go test ./internal/testkit/simulator -for 10m              as many as fit
//	go test ./internal/testkit/simulator -seed 1234 -v         one seed, with its story
package simulator
