# Given GCC 16 and CMake 4.4, each target installs what it lacks: Debian packages on the system, and
# all else under build/.

define HELP
make demo          Classify a photo with ResNet-50
                   MODEL=net.onnx INPUT=file [ARGS='--labels ...'] runs your own files instead
make build         Build the library, the command, the Python module and the tests
make test          Run the C++ and Python tests
make test-aarch64  Run the kernel and engine tests for Arm, under qemu
make test-adoption Test the packages, the manual's examples and the libraries that use swath
make test-onednn   Build with oneDNN as a provider, and test that
make fuzz          Fuzz each reader, from the files that the tests make [FUZZ=onnx FUZZ_SECONDS=900]
make wheel         Write the sdist and a self-contained wheel to build/dist
make bench-speech  Time speech layers beside oneDNN
make bench         Time the f32 suite beside other engines [ARGS='--threads 1 ...']
make bench-int8    The same for the int8 suite
make bench-trained The same for the models in ../shared
make bench-operators  The same for single operators of each family
make verify-amx    On a CPU with AMX, test the tile code on it and time both suites
make lint          Check formatting, includes, types and style
make format        Format every source file
make docs          Write docs/operators.md from the table of operators
make clean         Remove build/
endef

# The interpreter that Debian's python3-dev and python3-venv belong to.
PYTHON ?= /usr/bin/python3

BUILD_PACKAGES := ninja-build libfmt-dev libhwy-dev libprotozero-dev \
                  flatbuffers-compiler libflatbuffers-dev \
                  libcli11-dev libexif-dev libsndfile1-dev libstb-dev nlohmann-json3-dev
TEST_PACKAGES := libgmock-dev libgtest-dev
PYTHON_PACKAGES := ca-certificates python3-dev python3-venv
AARCH64_PACKAGES := googletest qemu-user

INSTALL := scripts/install_packages.sh
RELEASE := build/release
SWATH := $(RELEASE)/bin/swath
VENV := build/venv
SILERO := $(CURDIR)/build/silero
CROSS := $(CURDIR)/build/aarch64-toolchain
PIP := $(VENV)/bin/python -m pip --quiet --disable-pip-version-check
# Finds the module and the command in the build folder, as if they were installed.
WITH_BUILD := PYTHONPATH="$(CURDIR)/$(RELEASE)/python" PATH="$(CURDIR)/$(RELEASE)/bin:$$PATH"
# Paths inside the checkout count as relative ones, so that a copy of it can share its objects.
export CCACHE_BASEDIR := $(CURDIR)
CXX_FILES = $(shell find bench cli examples include python src tests -name '*.cpp' -o -name '*.[ch]')

.PHONY: help configure build command demo test test-aarch64 test-adoption wheel micromamba \
        configure-onednn test-onednn suite bench bench-int8 bench-trained bench-speech verify-amx \
        bench-operators fuzz lint format docs clean
.NOTPARALLEL:

help:
	@:$(info $(HELP))

# Python tools. A stamp records that a dependency group of pyproject.toml is installed.

$(VENV)/.stamp: pyproject.toml
	@$(INSTALL) $(PYTHON_PACKAGES)
	$(PYTHON) -m venv $(VENV)
	$(PIP) install 'pip>=25.1'
	$(VENV)/bin/python scripts/build_requirements.py > $(VENV)/requirements.txt
	$(PIP) install --requirement $(VENV)/requirements.txt
	@touch $@

$(VENV)/.stamp-%: $(VENV)/.stamp
	$(PIP) install --group $*
	@touch $@

# Building. Every target shares one build folder, so the engine is compiled once.

configure: $(VENV)/.stamp
	@$(INSTALL) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	cmake --preset release --log-level=WARNING -DSWATH_BUILD_PYTHON=ON \
	    -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python"

build: configure
	cmake --build --preset release

command:
	@$(INSTALL) $(BUILD_PACKAGES)
	cmake --preset release --log-level=WARNING -DSWATH_BUILD_PYTHON=OFF -DSWATH_BUILD_TESTS=OFF
	cmake --build --preset release --target swath_cli

# The demo.

DEMO := build/demo
IMAGENET := --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225

ifndef MODEL
demo: command $(VENV)/.stamp-demo
	HF_HUB_CACHE=build/cache/huggingface $(VENV)/bin/python examples/demo/fetch_resnet50.py $(DEMO)
	$(SWATH) run $(DEMO)/resnet50.onnx "$(or $(INPUT),$(DEMO)/photo.jpg)" \
	    --labels $(DEMO)/labels.txt $(if $(filter %.npy,$(INPUT)),,$(IMAGENET)) $(ARGS)
else ifdef INPUT
demo: command
	$(SWATH) run "$(MODEL)" "$(INPUT)" $(ARGS)
else
demo: command
	$(SWATH) bench "$(MODEL)" $(ARGS)
endif

# Tests.

test: build $(VENV)/.stamp-test
	ctest --preset release
	$(WITH_BUILD) $(VENV)/bin/python -m pytest

test-aarch64: $(CROSS)/.stamp
	@$(INSTALL) $(BUILD_PACKAGES) $(AARCH64_PACKAGES)
	cmake --preset aarch64 --log-level=WARNING
	cmake --build --preset aarch64
	ctest --preset aarch64 --parallel 2

test-adoption: build wheel $(SILERO)/.stamp $(VENV)/.stamp-adoption
	@$(INSTALL) chromium git pkgconf qemu-user
	$(WITH_BUILD) $(VENV)/bin/python -m pytest tests/python/adoption

FUZZ ?= onnx tflite circle npy
FUZZ_SECONDS ?= 900

fuzz: build $(VENV)/.stamp-test
	@$(INSTALL) clang-22 libclang-rt-22-dev llvm-22
	$(WITH_BUILD) $(VENV)/bin/python -m pytest --save-seeds="$(CURDIR)/build/corpus"
	cmake --preset fuzz --log-level=WARNING
	cmake --build --preset fuzz
	for name in $(FUZZ); do \
	    build/fuzz/tests/fuzz/fuzz_$$name build/corpus/$$name -artifact_prefix=build/fuzz/$$name- \
	        -max_total_time=$(FUZZ_SECONDS) -timeout=30 || exit; \
	done

# Packages. The wheel is built from the sdist, where ccache sees the paths that it does here.

wheel: $(VENV)/.stamp-release
	@$(INSTALL) $(BUILD_PACKAGES)
	rm -rf build/dist build/unpacked
	mkdir build/unpacked
	CXX=c++ TMPDIR="$(CURDIR)/build/unpacked" $(VENV)/bin/python -m build --outdir build/unpacked \
	    --config-setting build-dir=$(RELEASE) \
	    --config-setting cmake.define.SWATH_WARNINGS_AS_ERRORS="$$CI"
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" auditwheel repair --wheel-dir build/dist build/unpacked/*.whl
	mv build/unpacked/*.tar.gz build/dist

# What Debian lacks comes from conda-forge.

CONDA_CREATE := micromamba create --yes --quiet --root-prefix "$(CURDIR)/build/cache/mamba" \
                --override-channels --channel conda-forge --prefix

micromamba:
	@command -v micromamba >/dev/null || { \
	    echo "This target needs micromamba on the PATH." >&2; \
	    echo "It is a single file: see Micromamba Installation in the Mamba documentation." >&2; \
	    exit 1; }

$(SILERO)/.stamp: $(VENV)/.stamp | micromamba
	$(CONDA_CREATE) "$(SILERO)" 'pytorch=*=*cpu*' 'torchaudio=*=*cpu*' pip \
	    python=$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
	$(SILERO)/bin/python -m pip install --quiet onnxruntime
	$(SILERO)/bin/python -m pip install --quiet --no-deps silero-vad
	@touch $@

$(CROSS)/.stamp: | micromamba
	$(CONDA_CREATE) "$(CROSS)" 'gxx_impl_linux-aarch64>=15'
	@touch $@

ONEDNN := $(CURDIR)/build/onednn-package

$(ONEDNN)/.stamp: | micromamba
	$(CONDA_CREATE) "$(ONEDNN)" 'onednn=3=omp*'
	@touch $@

configure-onednn: $(ONEDNN)/.stamp
	@$(INSTALL) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	cmake --preset onednn --log-level=WARNING -Ddnnl_DIR="$(ONEDNN)/lib/cmake/dnnl"

test-onednn: configure-onednn
	cmake --build --preset onednn
	ctest --preset onednn

bench-speech: configure-onednn
	cmake --build --preset onednn
	build/onednn/bench/speech_layers

# Benchmarks. PyTorch writes the suite; conda-forge has a build of it without gigabytes of CUDA.

TORCH := build/torch

$(TORCH)/.stamp: | micromamba
	$(CONDA_CREATE) "$(CURDIR)/$(TORCH)" python=3.11 'torchvision=*=*cpu*' onnx pip
	$(TORCH)/bin/python -m pip install --quiet --no-deps pnnx
	@touch $@

suite: $(TORCH)/.stamp configure $(VENV)/.stamp-bench
	cmake --build --preset release --target swath_python
	$(TORCH)/bin/python -m bench.build_suite --out build/suite

bench: suite
	$(WITH_BUILD) $(VENV)/bin/python -m bench.compare build/suite --json build/bench.json $(ARGS)

bench-int8: suite
	$(VENV)/bin/python -m bench.quantize_suite build/suite --out build/suite-int8
	$(WITH_BUILD) $(VENV)/bin/python -m bench.compare build/suite-int8 \
	    $(wildcard ../shared/models/*int8.*) --precision highest $(ARGS)

bench-trained: build $(VENV)/.stamp-bench
	$(WITH_BUILD) $(VENV)/bin/python -m bench.gather_trained ../shared/models --out build/trained
	$(WITH_BUILD) $(VENV)/bin/python -m bench.compare build/trained --precision highest $(ARGS)

bench-operators: build $(VENV)/.stamp-bench
	$(VENV)/bin/python -m bench.build_operators --out build/operators
	$(WITH_BUILD) $(VENV)/bin/python -m bench.compare build/operators --precision highest \
	    --engines swath onnxruntime $(ARGS)

# The engine would quietly do without tiles, so the first step makes sure that it has them.
verify-amx: export SWATH_ISA := amx
verify-amx: build suite
	$(SWATH) profile build/suite/resnet50.onnx --runs 1 | grep '(amx)' || \
	    { echo "This CPU has no AMX, or the system refuses it." >&2; exit 1; }
	$(MAKE) test
	$(MAKE) bench ARGS='--precision highest high medium'
	$(MAKE) bench-int8

# Style. The slowest check comes last.

lint: configure configure-onednn $(VENV)/.stamp-lint
	@$(INSTALL) clang-format-22 clang-tidy-22 libomp-22-dev
	@clang-format-22 --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	$(VENV)/bin/python .ci/check_includes.py
	clang-tidy-22 --quiet examples/c/*.c -- -Iinclude -std=c23
	clang-tidy-22 --quiet examples/cpp/*.cpp -- -Iinclude -std=c++23
	clang-tidy-22 --quiet tests/fuzz/*.cpp -- -Iinclude -Icli -std=c++23
	$(VENV)/bin/python .ci/clang_tidy.py build/onednn onednn.cpp speech_layers.cpp
	$(VENV)/bin/python .ci/clang_tidy.py $(RELEASE)

format: $(VENV)/.stamp-lint
	@$(INSTALL) clang-format-22
	@clang-format-22 -i $(CXX_FILES)
	$(VENV)/bin/ruff check --select I --fix
	$(VENV)/bin/ruff format

docs: configure
	cmake --build --preset release --target list_operators
	$(RELEASE)/tests/import/list_operators > docs/operators.md

clean:
	rm -rf build
