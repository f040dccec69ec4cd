PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
GL := libgl1 libglx-mesa0 libgl1-mesa-dri libglu1-mesa libegl1 libfontconfig1

# Installs whichever of the named Debian packages are missing. Other systems bring their own.
define need
	@if command -v apt-get >/dev/null && ! dpkg -s $(1) >/dev/null 2>&1; then \
		$(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq $(1); fi
endef

.PHONY: run test lint types

run: .venv/game
	$(call need,$(GL))
	$(BIN)/alight

test: .venv/tools
	$(call need,$(GL) xvfb xdotool)
	$(BIN)/pytest -q -n 2

lint: .venv/tools types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# mypy does not follow package_dir, so it reads the folders through links under their installed name.
types: .venv/tools
	mkdir -p build/types/alight
	for folder in sim models agents app assets; do ln -sfn ../../../$$folder build/types/alight/$$folder; done
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p alight

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/game: setup.cfg | $(BIN)/python
	$(BIN)/pip install -e .
	touch $@

.venv/tools: setup.cfg | $(BIN)/python
	$(BIN)/pip install -e ".[test]"
	touch $@ .venv/game
