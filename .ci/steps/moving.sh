#!/usr/bin/env bash
# The mover's properties over a million moves, and the published lengths of paths on a real map.
set -euo pipefail
go test ./fixedpoint/mover -run NeverEnters -moves 1000000
go test -tags slow ./fixedpoint/nav -run PublishedLength
