PYTHON ?= python3
BIN = .venv/bin
TORCH = $(shell grep -o 'torch>=[0-9.]*' pyproject.toml)
CPU_INDEX = https://download.pytorch.org/whl/cpu

.PHONY: run test lint format

run: .venv/installed
	$(BIN)/glassformer $(ARGS)

# Two processes of one thread each: the tests' tensors are too small to gain from more threads.
test: .venv/installed-dev .venv/browser lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(if $(PUBLISHED),,-m "not published") $(ARGS)

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check --no-cache .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

format: .venv/installed-dev node_modules/installed
	$(BIN)/ruff format .
	npm run --silent format

# On Linux, PyPI's torch brings gigabytes of CUDA. With no NVIDIA GPU, try the CPU build first.
.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Glassformer needs Python 3.14 or later: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv
	[ "$$(uname)" != Linux ] || command -v nvidia-smi >/dev/null \
		|| $(BIN)/pip install -q --retries 0 --timeout 10 --no-deps --index-url $(CPU_INDEX) '$(TORCH)' 2>/dev/null \
		|| echo "No CPU build of torch can be had: taking PyPI's, which is larger."
	$(BIN)/pip install -q -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

.venv/browser: .venv/installed-dev
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	touch $@

node_modules/installed: package-lock.json
	npm ci --engine-strict --no-audit --no-fund
	touch $@
