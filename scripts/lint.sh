#!/bin/sh
# Usage: lint.sh BUILD_FOLDER
# Formatting, linters and type checkers, on all code.
set -eu
build=$1
python=${PYTHON:-python3}

files() { git ls-files -co --exclude-standard "$@"; }

files '*.cpp' '*.hpp' | xargs clang-format-19 --dry-run --Werror
files '*.sh' .ci/run 'deploy/debian/p*' | xargs shellcheck
files '*.py' | xargs "$python" -m flake8
"$python" -m mypy
files '*.rb' | xargs rubocop --format quiet
npx eslint .
npx tsc

cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 \
  -DJOINERY_UNITY=OFF -DJOINERY_TESTS=ON -DJOINERY_BENCHMARKS=ON -DJOINERY_FUZZERS=ON -DJOINERY_EXAMPLES=ON
files '*.cpp' | xargs "$python" scripts/tidy.py "$build" "${JOBS:-2}"
