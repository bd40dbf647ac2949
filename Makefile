PYTHON ?= python3
BIN := .venv/bin
VIEW := .venv/view
FOLDERS := analysis classifiers config core crawler parsing store

# The tests start hundreds of processes, which should not each compile the package.
unexport PYTHONDONTWRITEBYTECODE

# Most of what is installed is never imported, and compiling it is half of the time.
pip_into = $(1)/bin/pip install --quiet --no-compile
# UV can name a uv, which is faster still.
install_into = $(if $(UV),$(UV) pip install --quiet --python $(1)/bin/python,$(pip_into))

.PHONY: demo test test-peers test-extras check check-install test-oldest bench format clean

demo: .venv/installed-base
	$(BIN)/hubwalk demo

test: .venv/installed-test
	$(BIN)/pytest -n 4 --dist worksteal

# Other tools that must read our WACZ files. They pin old libraries, so they live apart.
.venv/peers: | $(BIN)/python
	$(PYTHON) -m venv $@
	$(call install_into,$@) 'wacz>=0.6' 'pywb>=2.10' || (rm -r $@ && false)

test-peers: .venv/installed-test .venv/peers
	$(BIN)/pytest tests/front/test_exports.py -k peers

# PyTorch is large, so it gets an environment of its own. TORCH can name a smaller build.
TORCH ?= torch
test-extras:
	$(PYTHON) -m venv .venv/extras
	$(call pip_into,.venv/extras) --no-deps '$(TORCH)'
	$(call install_into,.venv/extras) '$(TORCH)' -e '.[test,embeddings,train]'
	.venv/extras/bin/pytest tests/front/test_embeddings.py tests/parsing/test_training.py

# mypy and import-linter cannot follow the folders' mapping, so they read a view made of links.
check: .venv/installed-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(VIEW) && mkdir -p $(VIEW)/hubwalk
	ln -s $(foreach path,$(FOLDERS) $(wildcard hubwalk/*),"$(CURDIR)/$(path)") $(VIEW)/hubwalk/
	cd $(VIEW) && ../bin/mypy --config-file "$(CURDIR)/pyproject.toml" --cache-dir ../mypy -p hubwalk
	cd $(VIEW) && ../bin/lint-imports --no-cache "$(CURDIR)/pyproject.toml"
	$(BIN)/python scripts/check_wheel.py

check-install: .venv/installed-check
	$(BIN)/python scripts/check_install.py

# The scenarios are long, and test our own rules with libraries that the other tests cover.
test-oldest: | $(BIN)/python
	$(PYTHON) -m venv .venv/oldest
	$(BIN)/python scripts/oldest.py > .venv/oldest/constraints.txt
	$(call install_into,.venv/oldest) -c .venv/oldest/constraints.txt -e '.[test]'
	HUBWALK_DATA=none .venv/oldest/bin/pytest -n 4 --dist worksteal --quiet --maxfail 3 \
		-m 'not scenario'

bench: .venv/installed-bench
	$(BIN)/python bench/speed.py

format: .venv/installed-check
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"hubwalk needs Python 3.11 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)")'
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(call install_into,.venv) -e '.$(if $(filter base,$*),,[$*])'
	touch $@
