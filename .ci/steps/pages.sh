#!/usr/bin/env bash
# Checks the types of the examples' JavaScript, then plays their pages in Chromium.
set -euo pipefail
npm exec --yes --package typescript@5.9.3 -- tsc --project examples
go test -tags slow -p 1 -run '^TestPage' ./examples/duel ./examples/skirmish
