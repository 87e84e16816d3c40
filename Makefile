# A front to the presets in CMakePresets.json. Each target installs the Debian packages it lacks.

BUILD := build/release
BUILD_PACKAGES := g++ cmake ninja-build ccache libabsl-dev libfmt-dev libhwy-dev libstb-dev \
                  libexif-dev libgtest-dev libgmock-dev libbenchmark-dev
SOURCES = $(shell find pten examples bench -name '*.h' -o -name '*.cc' -o -name '*.cu')
JOBS ?= $(shell nproc)

# File names reach the shell through the environment, and unexpanded, so that they stay text.
unexport IMAGE OUTPUT FILTER PREFIX
export PTEN_MAKE_IMAGE := $(value IMAGE)
export PTEN_MAKE_OUTPUT := $(value OUTPUT)
export PTEN_MAKE_FILTER := $(value FILTER)
export PTEN_MAKE_PREFIX := $(value PREFIX)
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)

.PHONY: all configure demo test bench install lint format check-all clean
.NOTPARALLEL:

all: configure
	cmake --build --preset release --target pten pten_archive

configure:
	@scripts/require-packages $(BUILD_PACKAGES)
	@test -f $(BUILD)/build.ninja || cmake --preset release

demo: configure
	@cmake --build --preset release --target pten_demo
	@$(BUILD)/examples/pten_demo "$$PTEN_MAKE_IMAGE" "$${PTEN_MAKE_OUTPUT:-demo.png}"

test: configure
	cmake --build --preset release
	ctest --preset release --parallel $(JOBS) --tests-regex "$${PTEN_MAKE_FILTER:-.}"

bench: configure
	cmake --build --preset release --target pten_bench
	$(BUILD)/bench/pten_bench --benchmark_filter="$${PTEN_MAKE_FILTER:-.}"

install: all
	cmake --install $(BUILD) --prefix "$${PTEN_MAKE_PREFIX:-/usr/local}"

lint: configure
	@scripts/require-packages clang-format clang-tidy-22
	@clang-format --dry-run --Werror $(SOURCES)
	cmake --build --preset release --target build.ninja
	run-clang-tidy-22 -p $(BUILD) -j $(JOBS) -quiet

format:
	@scripts/require-packages clang-format
	@clang-format -i $(SOURCES)

check-all: test lint
	ctest --preset slow
	@scripts/require-packages clang libclang-rt-dev
	for preset in asan tsan; do \
	  cmake --preset $$preset && cmake --build --preset $$preset && \
	  ctest --preset $$preset --parallel $(JOBS) || exit; \
	done

clean:
	rm -rf build
