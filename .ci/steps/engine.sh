#!/usr/bin/env bash
# The engine's long runs: real pads over a recorded LTE link, ten simulated hours, and more seeds.
set -euo pipefail
go test -tags slow -v -run '^TestSlow' ./internal/engine
go test ./internal/testkit/simulator -from 1000 -seeds 2000
