#!/usr/bin/env bash
# Checks the types of the examples' JavaScript, then plays their pages in Chromium.
set -euo pipefail
command -v npm >/dev/null || bash .ci/apt nodejs npm
command -v chromium >/dev/null || bash .ci/apt chromium
npm exec --yes --package typescript@5.9.3 -- tsc --project examples
go test -tags slow -p 1 -run '^TestPage' ./examples/duel ./examples/skirmish
