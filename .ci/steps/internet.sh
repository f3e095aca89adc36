#!/usr/bin/env bash
# Plays matches behind NATs, in Chromium and across instances, and holds 5,000 clients, all in
# network namespaces or on loopback. Then it prints the time from Join to frame 0. It needs root.
set -euo pipefail
bash .ci/apt chromium iproute2 nftables redis-server
go test -tags slow -count 1 -parallel 8 -bench JoinToFrame0/direct -benchtime 3x ./p2p/internal/lab
