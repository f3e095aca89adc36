#!/usr/bin/env bash
# A replay of real pads is small, a seek is short, and a duel recorded here verifies on other processors.
set -euo pipefail
command -v qemu-aarch64 >/dev/null || bash .ci/apt qemu-user
command -v node >/dev/null || bash .ci/apt nodejs
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

go test -tags slow -v -run '^TestTheReplayOfARealMatch' ./examples/duel
go test -run '^$' -bench AnHour/seek -benchtime 2000x ./replay

want=$(go run ./examples/duel -frames 3000 -rate 1500 -record "$dir/duel.replay" | grep '^agreed:')
printf '%-7s %s\n' "$(go env GOARCH)" "$want"

check() { # NAME RUNNER VARIABLE=VALUE...
	local got
	got=$(env CGO_ENABLED=0 "${@:3}" go run -exec "$2" ./examples/internal/verify "$dir/duel.replay")
	printf '%-7s %s\n' "$1" "$got"
	[ "$got" = "$want" ]
}
check arm64 qemu-aarch64 GOARCH=arm64
check s390x qemu-s390x GOARCH=s390x
check js/wasm "$(go env GOROOT)/lib/wasm/go_js_wasm_exec" GOOS=js GOARCH=wasm
if [ "$(go env GOHOSTARCH)" = amd64 ]; then check 386 env GOARCH=386; fi
