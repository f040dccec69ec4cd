PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
GL := libgl1 libglx-mesa0 libgl1-mesa-dri libglu1-mesa libegl1 libfontconfig1
DESKTOP := xvfb xauth xdotool x11-xkb-utils
VENV := $(shell $(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv)

# Installs whichever of the named Debian packages are missing. Other systems bring their own.
define need
	@if command -v apt-get >/dev/null && ! dpkg -s $(1) >/dev/null 2>&1; then \
		$(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq --no-install-recommends $(1); fi
endef

.PHONY: run test test-windows lint types tools

run:
	$(call need,$(GL) $(VENV))
	$(PYTHON) run.py

test: tools
	$(call need,$(GL) $(DESKTOP) pulseaudio pulseaudio-utils)
	$(BIN)/pytest -q -n 2 --dist worksteal

test-windows: tools
	$(call need,$(GL) $(DESKTOP) openbox wine wine64)
	tests/windows/run

lint: tools types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# mypy does not follow package_dir, so it reads the folders through links under their installed name.
types: tools
	mkdir -p build/types/alight
	for folder in sim models agents app assets; do ln -sfn ../../../$$folder build/types/alight/$$folder; done
	cd build/types && "$(CURDIR)/$(BIN)/mypy" --config-file ../../pyproject.toml -p alight

tools:
	$(call need,$(VENV))
	$(PYTHON) run.py --install test
