#!/usr/bin/env bash
# A replay of real pads is small, a seek is short, and a duel recorded here verifies on other processors.
set -euo pipefail
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

go test -tags slow -v -run '^TestTheReplayOfARealMatch' ./examples/duel
go test -run '^$' -bench AnHour/seek -benchtime 2000x ./replay

want=$(go run ./examples/duel -frames 3000 -rate 1500 -record "$dir/duel.replay" | grep '^agreed:')
bash .ci/everywhere "$want" ./examples/internal/verify "$dir/duel.replay"
