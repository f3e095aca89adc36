#!/usr/bin/env bash
# The same hashes from the number kit and both games on every kind of processor: with and without fused
# multiply-add, 32 and 64 bits, either byte order, and the browser's.
set -euo pipefail
command -v qemu-s390x >/dev/null || bash .ci/apt qemu-user
command -v node >/dev/null || bash .ci/apt nodejs

want=$(cat examples/internal/golden/hash.txt)
status=0
check() { # NAME RUNNER VARIABLE=VALUE...
	local got
	got=$(env CGO_ENABLED=0 "${@:3}" go run -exec "$2" ./examples/internal/golden)
	if diff <(echo "$want") <(echo "$got"); then echo "$1 agrees"; else echo "$1 differs" >&2; status=1; fi
}
x86() { [ "$(go env GOHOSTARCH)" = amd64 ] && echo env || echo "$1"; }

check amd64 "$(x86 qemu-x86_64)" GOARCH=amd64 GOAMD64=v1
check amd64/v3 "$(x86 qemu-x86_64)" GOARCH=amd64 GOAMD64=v3
check 386 "$(x86 qemu-i386)" GOARCH=386
check arm64 qemu-aarch64 GOARCH=arm64
check s390x qemu-s390x GOARCH=s390x
check js/wasm "$(go env GOROOT)/lib/wasm/go_js_wasm_exec" GOOS=js GOARCH=wasm
exit $status
