PYTHON ?= python3
BIN := .venv/bin
BROWSERS := chromium chromium-browser google-chrome google-chrome-stable

.PHONY: run test test-exports benchmark browser r-and-calc
.SECONDARY:

run: .venv/installed
	$(BIN)/densitylib $(ARGS)

test: .venv/installed-test browser
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

# The exported formulas, in the programs that they are written for.
test-exports: .venv/installed-test r-and-calc
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q tests/sharing/real_programs.py

benchmark: .venv/installed-benchmark browser
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@

# An installed Chrome or Chromium, else Debian's package, else Playwright's own build.
browser:
	@for name in $(BROWSERS); do command -v $$name >/dev/null && exit 0; done; \
	if command -v apt-get >/dev/null; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -qq && $$sudo apt-get install -y -qq chromium && exit 0; \
	fi; \
	$(BIN)/playwright install chromium

# An installed R and LibreOffice Calc, else Debian's packages.
r-and-calc:
	@command -v Rscript >/dev/null && command -v soffice >/dev/null && exit 0; \
	command -v apt-get >/dev/null || { echo "Put Rscript and soffice on the PATH." >&2; exit 1; }; \
	sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$sudo apt-get update -qq && \
	$$sudo apt-get install -y -qq --no-install-recommends r-base-core libreoffice-calc
