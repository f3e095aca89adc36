#!/usr/bin/env bash
# examples/crates is a module of its own, so ./... at the root does not reach it. $1 is the linter.
set -euo pipefail
linter=${1:-golangci-lint}
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
go build -o "$dir/framelock" ./cmd/framelock

cd examples/crates
go mod tidy -diff
go test -tags slow ./yard ./bot
go test ./cost -bench /^200_ -benchtime 1x

export CGO_ENABLED=1 # for the window
go build -o "$dir/crates" .
"$dir/framelock" vet ./...
"$linter" run --allow-parallel-runners --build-tags slow
