#!/bin/sh
# Usage: build-release.sh COMMIT FOLDER
# Builds that commit's program, unoptimised, as FOLDER/joinery.
set -eu

if ! git cat-file -e "$1^{commit}" 2>/dev/null; then
  echo "This needs the released commit $1. In a shallow clone, run: git fetch --unshallow" >&2
  exit 1
fi
mkdir -p "$2/source"
git archive "$1" | tar -x -C "$2/source"
cmake -S "$2/source" -B "$2" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-w \
  -DJOINERY_INSTALL=OFF -DCMAKE_PROJECT_INCLUDE="$PWD/tests/upgrade/release.cmake"
cmake --build "$2" --parallel "${JOBS:-2}" --target joinery
