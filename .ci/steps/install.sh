#!/usr/bin/env bash
# Installs the module as a stranger would: from a git URL, and from a module zip.
set -euo pipefail
go test -tags slow -run '^TestSlow' ./internal/testkit/project
