# A thin front to CMake. Each target installs the Debian packages that it lacks.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Debian's own, which sees the modules that apt installs.
PYTHON ?= /usr/bin/python3

comma = ,
configure = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
compile = cmake --build $(1) --parallel $(JOBS) --target

.PHONY: all pgo run demo example-web test test-sanitized test-threads released test-upgrade lint \
  format bench fuzz simulate faults install package clean

all:
	@scripts/install-packages.sh build
	@$(call configure,$(BUILD))
	@$(call compile,$(BUILD)) joinery

pgo:
	@scripts/install-packages.sh build demo
	@PYTHON=$(PYTHON) JOBS=$(JOBS) scripts/build-with-profile.sh $(BUILD)/pgo

run: all
	@scripts/install-packages.sh demo
	$(BUILD)/joinery serve

demo: all
	@scripts/install-packages.sh demo
	@scripts/demo.sh $(BUILD)/joinery
	@$(PYTHON) -B scripts/demo_cluster.py $(BUILD)/joinery

example-web: all node_modules
	@node examples/web/two_sites.mjs $(BUILD)/joinery

test: node_modules
	@scripts/install-packages.sh build test package
	@$(call configure,$(BUILD)) -DJOINERY_TESTS=ON -DPython3_EXECUTABLE=$(PYTHON)
	@$(call compile,$(BUILD)) all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

QUICK ?= OFF
sanitized = $(MAKE) test BUILD=$(BUILD)/$(1) CMAKE_FLAGS="$(CMAKE_FLAGS) -DJOINERY_SANITIZE=$(2) \
  -DCMAKE_BUILD_TYPE=Sanitized -DJOINERY_QUICK_TESTS=$(QUICK) $(3)"

# Clang builds this in half of GCC's time.
test-sanitized:
	@scripts/install-packages.sh fuzz
	@$(call sanitized,sanitized,address$(comma)undefined,-DCMAKE_CXX_COMPILER=clang++-19)

test-threads:
	@TSAN_OPTIONS=suppressions=$(CURDIR)/tests/threads.supp $(call sanitized,threads,thread)

# The last release, which this program must work beside.
RELEASE = 43cc166
released = $(BUILD)/release-$(RELEASE)/joinery

$(released):
	@scripts/install-packages.sh build release
	@JOBS=$(JOBS) scripts/build-release.sh $(RELEASE) $(@D)

released: $(released)

test-upgrade: all released
	@scripts/install-packages.sh test
	JOINERY=$(BUILD)/joinery RELEASED=$(released) $(PYTHON) -B -m pytest --quiet --numprocesses=4 \
	  tests/upgrade

lint: node_modules
	@scripts/install-packages.sh build test bench lint
	@PYTHON=$(PYTHON) JOBS=$(JOBS) scripts/lint.sh $(BUILD)/lint

format:
	@scripts/install-packages.sh lint
	git ls-files -co --exclude-standard '*.cpp' '*.hpp' | xargs clang-format-19 -i

BENCHMARKS ?= library text checker server queues homes replication forgetting stalls outage cache fleet migration \
  follow shards
bench: node_modules released
	@scripts/install-packages.sh build test bench
	@$(call configure,$(BUILD)) -DJOINERY_BENCHMARKS=ON -DJOINERY_TESTS=ON -DPython3_EXECUTABLE=$(PYTHON)
	@$(call compile,$(BUILD)) joinery library_bench text_bench simulate
	for name in $(BENCHMARKS); do $(PYTHON) -B bench/$$name.py $(BUILD) || exit; done

# Runs each fuzzer for this many seconds.
FUZZ_SECONDS ?= 60
fuzz:
	@scripts/install-packages.sh build fuzz
	@$(call configure,$(BUILD)/fuzz) -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=Fuzz \
	  -DJOINERY_FUZZERS=ON -DJOINERY_SANITIZE=address,undefined \
	  -DJOINERY_FUZZ_SECONDS=$(FUZZ_SECONDS)
	@$(call compile,$(BUILD)/fuzz) fuzz

# The long runs of what `make test` does briefly.
SEEDS ?= 100000
simulate:
	@scripts/install-packages.sh build test
	@$(call configure,$(BUILD)) -DJOINERY_TESTS=ON -DPython3_EXECUTABLE=$(PYTHON)
	@$(call compile,$(BUILD)) simulate
	$(BUILD)/simulate 1 $(SEEDS)
	$(BUILD)/simulate --homes 1 $(SEEDS)

faults:
	@scripts/install-packages.sh build test
	$(PYTHON) -B tests/faults/plant.py $(BUILD)/faults $(FAULTS)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

package: all
	@scripts/install-packages.sh package
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD) node_modules

node_modules: package-lock.json
	@scripts/install-packages.sh node
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
