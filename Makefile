# Every target sets up what it needs in .venv. The README gives the plain commands for Windows.
PYTHON ?= python3
BIN := .venv/bin
BUILD := $(BIN)/jupyter-book build . -W --keep-going --all
PYTEST := $(BIN)/pytest -n auto --dist worksteal
NBVAL := $(PYTEST) -p kernel_sockets --dist loadfile --nbval-lax --nbval-current-env book
BIOME := npx --yes @biomejs/biome@2.6.12
PORT ?= 8000
# Enough of Pyodide to start a kernel and to compute, but not to draw.
SMALL_PYODIDE := _build/pyodide/pyodide-lock.json

# The work is spread over processes, so BLAS threads would only get in each other's way.
export OMP_NUM_THREADS ?= 1

.PHONY: book serve lab lint lock quick test test-site test-wasm test-lite test-install pdf bench

book: .venv/.book
	$(BUILD)
	@echo "Open _build/html/index.html in a browser. For its Run buttons, use: make serve"

serve: _build/html/index.html
	@echo "Open http://127.0.0.1:$(PORT) in a browser. Ctrl-C stops the server."
	$(PYTHON) -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

# nbval's plugin takes seconds to import, in every process.
quick: .venv/.dev
	$(PYTEST) -q -p no:nbval -m "not slow and not thorough" --ignore tests/book

test: .venv/.dev
	$(PYTEST)
	$(NBVAL)

lab: .venv/.book
	$(BIN)/dbn-book notebooks notebooks
	$(BIN)/jupyter lab notebooks/00_first_look.ipynb

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -p no:nbval tests/conventions
	@command -v npx >/dev/null || { echo "make lint needs Node.js, to check the scripts and styles."; exit 1; }
	$(BIOME) ci

# Renews requirements.txt. It keeps each pin that still fits; UPGRADE=1 moves all to their newest.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" $(if $(UPGRADE),--upgrade) \
		.ci/requirements.in --output-file requirements.txt

test-site: .venv/.dev book $(SMALL_PYODIDE)
	$(PYTEST) tests/browser

# loadgroup deals the tests out one at a time, so that each half gets a core.
test-wasm: .venv/.dev $(SMALL_PYODIDE)
	$(PYTEST) --dist loadgroup tests/wasm

# It uses the site as last built. For some notebooks only: ONLY="04_star or 11_own_data".
test-lite: .venv/.dev _build/html/index.html
	@test -n "$(PYODIDE)" || { echo "Name a runtime: make test-lite PYODIDE=FOLDER, or PYODIDE=cdn."; exit 1; }
	DBN_TEST_PYODIDE="$(PYODIDE)" $(PYTEST) --dist loadgroup --durations 0 tests/browser/test_lite_chapters.py -k "$(ONLY)"

test-install: .venv/.dev
	$(BIN)/pytest tests/install

pdf: .venv/.book
	@command -v latexmk xelatex >/dev/null || { echo "make pdf needs latexmk and XeLaTeX: see docs/publishing.md."; exit 1; }
	$(BUILD) --builder latex
	cd _build/latex && latexmk -pdfxe -interaction=nonstopmode -halt-on-error -quiet how-deep-is-deep-enough.tex
	@echo "Open _build/latex/how-deep-is-deep-enough.pdf."

bench: .venv/.dev _build/html/index.html
	$(BIN)/python tests/benchmarks/scale.py
	$(BIN)/python tests/benchmarks/chapters.py
	$(BIN)/python tests/benchmarks/training.py
	$(BIN)/python tests/benchmarks/tables.py
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/frames.py

_build/html/index.html:
	$(MAKE) book

$(SMALL_PYODIDE): tests/wasm/runtime.py $(wildcard tests/wasm/scipy_stand_in/*.py) .venv/.dev
	rm -rf $(@D)
	$(BIN)/python tests/wasm/runtime.py $(@D)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.book: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[dev]"
	touch .venv/.book $@
