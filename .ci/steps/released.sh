#!/usr/bin/env bash
# The two promises to a released program: it builds against today's library, and the files that it wrote
# still open and verify. Each release's examples write files with the library of their day, and are then
# built again on today's to read them. It needs the repository's history.
set -euo pipefail
releases="ebd2d6d 5666efa"
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
export GOFLAGS=-buildvcs=false

fail() { echo "$release: $*" >&2; exit 1; }
agreed() { "$@" | grep '^agreed:'; }
same() { [ -n "$2" ] && [ "$2" = "$3" ] || fail "$1 gave \"$2\" then, and gives \"$3\" now"; }

programs="./examples/duel ./examples/skirmish ./examples/host ./examples/minimal"
go build -o "$dir/framelock" ./cmd/framelock
mkdir "$dir/today"
git ls-files -z --cached --others --exclude-standard -- ':!examples' | tar --null -T - --ignore-failed-read -c | tar -x -C "$dir/today"

for release in $releases; do
	old=$dir/$release/then new=$dir/$release/now files=$dir/$release/files
	mkdir -p "$old/source" "$files"
	git archive "$release" | tar -x -C "$old/source"
	go build -C "$old/source" -o "$old/" ./examples/duel ./examples/skirmish

	rm -rf "$dir/today/examples"
	cp -r "$old/source/examples" "$dir/today"
	go build -C "$dir/today" -o "$new/" $programs
	GOOS=js GOARCH=wasm go build -C "$dir/today" ./examples/duel/web ./examples/skirmish/web

	(
		cd "$files"
		duel=$(agreed "$old/duel" -frames 1500 -rate 1500 -record duel.replay)
		same "the duel" "$duel" "$(agreed "$new/duel" -frames 1500 -rate 1500)"
		same "its replay" "$duel" "$(agreed "$new/duel" -replay duel.replay)"

		TMPDIR=$PWD "$old/duel" -rate 600 -desync 77 >/dev/null 2>&1 || true # a desync is a failure
		"$dir/framelock" replay info ./*.desync | grep 'Health is' >/dev/null || fail "its report names no field"
		verified=$(for report in ./*.desync; do "$new/duel" -replay "$report" 2>/dev/null || true; done | grep -c 'play as they were recorded' || true)
		[ "$verified" = 1 ] || fail "$verified reports verify, and that of the one sound peer should"

		if [ "$release" = ebd2d6d ]; then # it had no saves
			same "the skirmish" "$(agreed "$old/skirmish" -rate 200)" "$(agreed "$new/skirmish" -rate 200)"
		else
			same "the saved skirmish" "$(agreed "$old/skirmish" -rate 200 -save battle.save)" "$(agreed "$new/skirmish" -resume battle.save)"
		fi
	)
	echo "$release: its examples build, and its files open and verify"
done
