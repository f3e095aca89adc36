#!/usr/bin/env bash
# Installs the module as a stranger would, from a git URL and from a module zip, and builds it for
# every supported platform without cgo.
set -euo pipefail
go test -tags slow -run '^TestSlow' ./internal/project
for target in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64 js/wasm; do
	GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0 go build ./...
done
