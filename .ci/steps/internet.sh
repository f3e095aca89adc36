#!/usr/bin/env bash
# Plays matches behind NATs and firewalls, on a LAN, in Chromium and Firefox, through coturn and nginx
# and across Redis's failovers, and holds 5,000 clients, all in network namespaces or on loopback.
# Then it prints the time from Join to frame 0. It needs root.
set -euo pipefail
go test -tags slow -count 1 -parallel 8 -bench JoinToFrame0/direct -benchtime 3x ./p2p/internal/lab
go test -tags slow -count 1 ./p2p/lan
