#!/usr/bin/env bash
# Kills a player or the host of a match between real processes. The rest must go on to one hash.
set -euo pipefail
go test -tags slow -parallel 4 -run Killed ./examples/host ./examples/internal/play
