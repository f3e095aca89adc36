#!/usr/bin/env bash
# Holds a large match on recorded pads to its bytes, and runs one round of each kind of benchmark,
# which fails if its match stalls or desyncs. No time is judged here.
set -euo pipefail
go test -tags slow -run 128Clients -benchtime 1x \
	-bench '^Benchmark(W|Every60th|WholeState)$/^(4KiB|1MiB)$|Variants|Host/^16players' ./internal/testkit/bench
