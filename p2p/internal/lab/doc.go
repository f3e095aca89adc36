// Package lab holds the tests of p2p that need whole processes: `framelock serve`, native peers,
// Chromium, Firefox, coturn, nginx and Redis, on loopback or on a small internet of network
// namespaces with NATs and a round trip. No packet leaves the machine.
//
// They need Linux and the build tag slow. Those with namespaces also need root, ip and nft.
//
//	go test -tags slow -parallel 8 ./p2p/internal/lab
//	go test -tags slow -run - -bench . ./p2p/internal/lab
package lab
