#!/usr/bin/env bash
# Installs the module as a stranger would, from a git URL and from a module zip, and follows the tutorial.
set -euo pipefail
go test -tags slow -run '^TestSlow' ./internal/testkit/project
