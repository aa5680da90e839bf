define HELP
make public    Build the public slice and the site; the example if no canon is named
  CANON=DIR      your personal canon
  ORG=DIR        the organisation's canon, mounted read-only as `org`
  CONFIG=FILE    the agent-notes TOML that names your roots
  PUBLISH=IDS    read-only roots to publish too: PUBLISH=org, PUBLISH="org docs"
  OUT=DIR        where the output goes (default: dist)
make serve     Preview what would be public, with the same roots
  PORT=N         the port on 127.0.0.1 (default: 8000; 0 picks a free one)
make test      Run the tests, but for the slow ones
make test-slow Run those: whole corpora, kills, installs, long browser runs and 0.1.0
make lint      Run ruff, mypy and import-linter
make bench     Time the preview, builds and hook beside their peers (needs the corpora)
make retelling Install the extra that finds retold text; `make test` then tests it too

Each target installs what it needs into .venv, with PYTHON (default: python3).
endef

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
BASE := $(VENV)/.installed-base
DEV := $(VENV)/.installed-dev
BENCH := $(VENV)/.installed-bench
RETELLING := $(VENV)/.installed-retelling

# The targets that read canons: their arguments are checked before anything is installed.
CANON_TARGETS := public serve
ARGUMENTS := CANON ORG CONFIG PUBLISH OUT PORT

.PHONY: help test test-slow lint bench retelling $(CANON_TARGETS)
.NOTPARALLEL:

help:
	@:$(info $(HELP))

public: $(BASE)
	@$(CANON_FLAGS); $(BIN)/kbpublic build "$$@" $${MAKE_OUT:+"--out=$$MAKE_OUT"}

serve: $(BASE)
	@$(CANON_FLAGS); exec $(BIN)/kbpublic serve "$$@" $${MAKE_PORT:+"--port=$$MAKE_PORT"}

test: $(DEV)
	$(BIN)/pytest -n 2 -m 'not slow'

test-slow: $(DEV)
	$(BIN)/pytest -n 2 -m slow

lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(BENCH)
	$(BIN)/python -m benchmarks.speed

retelling: $(RETELLING)

# --- Arguments ---

# A value is text. It reaches the shell as $MAKE_NAME, and is never expanded by make or pasted
# into a command. The original is unexported, because make expands what it exports.
GIVEN := $(foreach name,$(ARGUMENTS),$(if $(filter undefined,$(origin $(name))),,$(name)))
$(foreach name,$(ARGUMENTS),$(eval export MAKE_$(name) := $$(value $(name))))
unexport $(ARGUMENTS)

SOURCES := CANON CONFIG AGENT_NOTES_CONFIG AGENT_NOTES_CANON_PATH AGENT_NOTES_FILE
NAMED := $(strip $(foreach name,$(SOURCES),$(if $(value $(name)),$(name))))

ifneq ($(filter $(CANON_TARGETS),$(MAKECMDGOALS)),)
  $(foreach name,$(GIVEN),$(if $(strip $(value $(name))),,\
    $(error $(name) is set but empty. Give it a value, or leave it out)))
  $(foreach name,$(filter ORG PUBLISH,$(GIVEN)),$(if $(NAMED),,\
    $(error $(name) needs your own canon too. Add CANON=DIR or CONFIG=FILE)))
endif

# Shell code that leaves the flags for the roots in "$@".
ifeq ($(NAMED),)
  CANON_FLAGS = \
    echo "No canon is named, so this uses the example in examples/. For yours, add CANON=DIR."; \
    set -- --config=examples/agent-notes.toml --publish-root=org
else
  CANON_FLAGS = \
    set -f; \
    set -- $${MAKE_CANON:+"--canon=$$MAKE_CANON"} $${MAKE_CONFIG:+"--config=$$MAKE_CONFIG"} \
      $${MAKE_ORG:+"--root=org=$$MAKE_ORG"}; \
    for id in $$(printf %s "$$MAKE_PUBLISH" | tr , ' '); do set -- "$$@" "--publish-root=$$id"; done
endif

# --- Set-up ---

INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e

$(BIN)/pip:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "kbpublic needs Python 3.11 or newer, and $(PYTHON) is older or missing."; \
	  echo "Name another one: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 2; } >&2
	@"$(PYTHON)" -m venv $(VENV)

$(BASE): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing kbpublic into $(VENV) ..."
	@$(INSTALL) .
	@touch $(BASE)

$(DEV): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing kbpublic and its development tools into $(VENV) ..."
	@$(INSTALL) '.[dev]'
	@touch $(BASE) $(DEV)

$(BENCH): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing kbpublic and its peers into $(VENV) ..."
	@$(INSTALL) '.[bench]'
	@touch $(BASE) $(DEV) $(BENCH)

$(RETELLING): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing kbpublic and the model's runtime into $(VENV) ..."
	@$(INSTALL) '.[retelling]'
	@touch $(BASE) $(RETELLING)
