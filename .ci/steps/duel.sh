#!/usr/bin/env bash
# Plays real pads through the duel: over WebRTC to a plain loop's hash, and through its smoothing.
set -euo pipefail
go test -tags slow -run '^TestRealPads' ./examples/duel/...
