PYTHON ?= python3
BIN = .venv/bin
TORCH = torch==2.13.0
CPU_TORCH = $(BIN)/pip install -q --retries 1 --no-deps $(TORCH)+cpu
CPU_INDEX = https://download.pytorch.org/whl/cpu

.PHONY: run test lint

run: .venv/installed
	$(BIN)/glassformer $(ARGS)

test: .venv/installed-dev .venv/browser lint
	$(BIN)/pytest $(if $(PUBLISHED),,-m "not published") $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check --no-cache .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# On Linux, PyPI's torch brings gigabytes of CUDA. With no NVIDIA GPU, try the CPU build first.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	(! command -v nvidia-smi >/dev/null && ($(CPU_TORCH) || $(CPU_TORCH) --index-url $(CPU_INDEX)) 2>/dev/null) \
		|| $(BIN)/pip install -q $(TORCH)
	$(BIN)/pip install -q -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

.venv/browser: .venv/installed-dev
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	touch $@
