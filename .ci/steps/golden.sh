#!/usr/bin/env bash
# The same hashes from the number kit and both games on every kind of processor.
set -euo pipefail
bash .ci/everywhere "$(cat examples/internal/golden/hash.txt)" ./examples/internal/golden
