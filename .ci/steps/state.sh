#!/usr/bin/env bash
# The graph path's unsafe code: under the race detector and checkptr, on a list of a million nodes, and on
# 32 bits, the other byte order and the browser's processor, where the golden files must hold too.
set -euo pipefail
packages="./internal/state/graph ./snapshot"
CGO_ENABLED=1 go test -race -gcflags=-d=checkptr=2 $packages
go test ./internal/state/graph -run 'LongList|EqualShapes|LoadsAndCopies' -length 1000000 -seeds 300
GOARCH=386 go test -exec "$([ "$(go env GOHOSTARCH)" = amd64 ] && echo env || echo qemu-i386)" $packages
GOARCH=s390x go test -exec qemu-s390x -run 'Format|EqualShapes|LoadsAndCopies' $packages
GOOS=js GOARCH=wasm go test -exec "$(go env GOROOT)/lib/wasm/go_js_wasm_exec" $packages
