#!/bin/sh
# Usage: install-packages.sh GROUP...
# Installs the Debian packages of those groups that are missing, and says which.
set -eu

packages_of() {
  case "$1" in
    build) echo g++ cmake ninja-build libboost1.81-dev libcli11-dev libfmt-dev libprotozero-dev \
      libabsl-dev libjemalloc-dev librocksdb-dev libspdlog-dev libssl-dev libtomlplusplus-dev \
      libhiredis-dev liblua5.1-0-dev liblzf-dev libxxhash-dev lua-bitop-dev lua-cjson-dev \
      nlohmann-json3-dev prometheus-cpp-dev ;;
    test) echo chromium git groff-base libgmock-dev libgtest-dev librapidcheck-dev protobuf-compiler \
      libfaketime openssl python3-pytest python3-pytest-xdist python3-redis \
      nats-server python3-django-redis python3-limits prometheus prometheus-redis-exporter redis-server \
      etcd-server python3-celery python3-rq ruby-sidekiq ;;
    release) echo git libnats-dev ;;
    package) echo dpkg-dev file ;;
    demo) echo python3 redis-tools ;;
    lint) echo clang-19 clang-format-19 clang-tidy-19 flake8 git mypy rubocop shellcheck ;;
    bench) echo etcd-server gcc libbenchmark-dev nats-server python3 python3-redis redis-server spin ;;
    fuzz) echo clang-19 libclang-rt-19-dev llvm-19 ;;
    # Node from elsewhere is as good, and brings an npm that conflicts with Debian's.
    node) command -v npm >/dev/null || echo ca-certificates nodejs npm ;;
    *) echo "install-packages.sh: unknown group $1" >&2; exit 2 ;;
  esac
}

wanted=""
for group in "$@"; do wanted="$wanted $(packages_of "$group")"; done

if ! grep -qsx 'ID=debian' /etc/os-release; then
  # CMake names any library that it cannot find, but it has to be there itself.
  for program in cmake ninja c++; do
    command -v "$program" >/dev/null && continue
    echo "$program is missing. Install your system's equivalents of these Debian packages:$wanted" >&2
    exit 1
  done
  exit 0
fi

missing=""
for package in $wanted; do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing Debian packages:$missing" >&2
as_root=""
if [ "$(id -u)" != 0 ]; then
  as_root=sudo
  command -v sudo >/dev/null || { echo "As root, run: apt-get install$missing" >&2; exit 1; }
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # One word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
