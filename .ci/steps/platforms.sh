#!/usr/bin/env bash
# Builds for the other systems, without cgo. Each takes a minute, so by default each system and each
# processor comes once; "all" builds every pair.
set -euo pipefail
targets="darwin/arm64 windows/amd64"
[ "${1:-}" != all ] || targets="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64 js/wasm"
for target in $targets; do
	GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0 go build -gcflags='all=-N -l -dwarf=false' ./...
	echo "built for $target"
done
