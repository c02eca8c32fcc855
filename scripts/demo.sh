#!/bin/sh
# Usage: demo.sh JOINERY
set -eu
program=$1
pages=$(dirname "$program")

heading() { printf '\n== %s ==\n' "$1"; }

# Shows a command, runs it, and stops the demo unless it exits with the status given.
show() {
  expected=$1
  shift
  printf '\n$ joinery %s\n' "$*"
  status=0
  output=$("$program" "$@") || status=$?
  printf '%s\n' "$output" | sed '/^As a regression test/,$d'
  [ "$status" = "$expected" ] || { echo "demo: exit status $status, not $expected" >&2; exit 1; }
}

heading "1. Two histories, replayed through the library's types"
show 0 run --trace examples/scenarios/register.json
show 0 run --trace examples/scenarios/counter.json

heading "2. The two cases: where each faulty stage leaves its contract"
for case in FA-74891 FA-75101; do show 0 verify "$case" --html "$pages/$case.html"; done

heading "3. With no fixture and no spec, the checker finds all four faults, and passes both repairs"
for case in FA-74891 FA-75101; do
  show 1 check "$case" --stage failure --no-spec
  show 1 check "$case" --stage attempt --no-spec
  show 0 check "$case" --stage repair --no-spec --depth 8
done

printf '\nThe cases, with sources and diagrams: %s/FA-74891.html and %s/FA-75101.html\n' "$pages" "$pages"
