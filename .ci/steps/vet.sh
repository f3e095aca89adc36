#!/usr/bin/env bash
# framelock vet is silent on our own games, and reports the same under go vet as by itself.
set -euo pipefail
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
go build -o "$dir/framelock" ./cmd/framelock

"$dir/framelock" vet ./examples/... ./fixedpoint/...
GOOS=js GOARCH=wasm "$dir/framelock" vet ./examples/...
go test ./internal/vet -run GoVet -vettool "$dir/framelock"
