PYTHON ?= python3
# nvcc comes from a wheel where the machine has none. NVIDIA makes those for Linux only.
HAS_NVCC := $(shell command -v nvcc || ls /usr/local/cuda/bin/nvcc 2>/dev/null)
TOOLKIT := $(if $(HAS_NVCC),,$(if $(filter Linux,$(shell uname)),toolkit))
COMMA := ,
extras = "$(strip .[$(1)$(if $(TOOLKIT),$(COMMA)$(TOOLKIT))])"

CXX_FILES = $(shell git ls-files '*.h' '*.hpp' '*.cuh' '*.c' '*.cpp' '*.cu')
PYTEST = .venv/bin/python -m pytest --numprocesses auto --dist worksteal
GPU_WHEELS ?= .gpu-wheels
GPU_PYTHONS ?= 3.12 $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
GPU_MACHINE ?= x86_64
REPORT ?= gpu-report.md

.PHONY: demo test test-slow lint bench gpu-check gpu-wheels

demo: .venv-demo/ready
	.venv-demo/bin/python examples/run_notebook.py examples/quickstart.ipynb

test: .venv/ready
	$(PYTEST) -m "not slow" $(PYTEST_ARGS)

test-slow: .venv/ready
	$(PYTEST) -m slow $(PYTEST_ARGS)

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/mypy --explicit-package-bases benchmarks examples
	.venv/bin/lint-imports
	@.venv/bin/clang-format --dry-run --Werror $(CXX_FILES)

bench: .venv-bench/ready
	.venv-bench/bin/python -m compileall -q nvcc_plugin/ nvcc_plugin/common/  # As pip would.
	.venv-bench/bin/python -m benchmarks $(BENCH_ARGS)

gpu-check:
	GPU_WHEELS="$(abspath $(GPU_WHEELS))" $(PYTHON) tests/gpu_check "$(REPORT)" $(PYTEST_ARGS)

# Some of these are compiled, so each version of Python gets a folder of its own.
gpu-wheels:
	for version in $(sort $(GPU_PYTHONS)); do \
	  rm -f "$(GPU_WHEELS)/$$version"/*.whl; \
	  $(PYTHON) -m pip download --quiet --dest "$(GPU_WHEELS)/$$version" --only-binary :all: \
	    --python-version $$version $(foreach tag,_2_28 _2_26 2014,--platform manylinux$(tag)_$(GPU_MACHINE)) \
	    'ipython>=7.34' 'cuda-pathfinder>=1.6.0' platformdirs typing-extensions \
	    ipykernel nbclient pytest pytest-xdist hypothesis || exit; \
	done

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install --quiet --editable $(call extras,demo)
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable $(call extras,test$(COMMA)lint)
	touch $@

.venv-bench/ready: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --editable $(call extras,bench)
	touch $@
