#!/bin/sh
# Usage: build-with-profile.sh FOLDER
# Builds FOLDER/joinery twice: to record what a typical load runs, and then optimised for that.
set -eu

build() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DJOINERY_PROFILE="$2" -DCMAKE_CXX_COMPILER_LAUNCHER=
  cmake --build "$1" --parallel "${JOBS:-2}" --target joinery
}

build "$1" generate
find "$1" -name '*.gcda' -delete
"${PYTHON:-python3}" -B bench/training.py "$1"
build "$1" use
