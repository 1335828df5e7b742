# Every target installs what it needs into .venv first. PYTHON=PATH names the interpreter.
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
SMOKE_TESTS = -m smoke $(shell grep -l mark.smoke src/*/test/*.py)

.PHONY: setup setup-robot setup-sim build demo bench arguments constraints
.PHONY: test test-real-time test-kilted test-numpy1 lint browser

setup:
	scripts/install.sh .venv dev

# No torch and no MuJoCo.
setup-robot:
	scripts/install.sh .venv robot

setup-sim:
	scripts/install.sh .venv sim

# Run from .venv, colcon gives the nodes its Python, and so its packages.
build: setup-robot
	$(BIN)/python -m colcon build $(ARGS)

demo: setup-sim
	$(BIN)/stoch sim --tour --view $(ARGS)

# The real-time tests run one at a time, and the type checker takes what time they leave.
test:
	$(MAKE) --jobs 2 browser setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not real_time' $(ARGS)
ifndef ROS_DISTRO
	$(MAKE) --jobs 2 --output-sync test-kilted test-numpy1
endif
	$(MAKE) --jobs 2 lint test-real-time

test-real-time: setup
	$(BIN)/pytest -m real_time $$(grep -l mark.real_time src/*/test/*.py) $(ARGS)

# The Kilted wheels have Fast DDS 3, as Lyrical does.
test-kilted:
	ROS_EXTRA=kilted scripts/install.sh .venvs/kilted sim,test
	STOCH_TEST_WORKER=0 .venvs/kilted/bin/pytest $(SMOKE_TESTS)

# Jazzy's Python and NumPy, if this machine has that interpreter.
test-numpy1:
	if python=$$(PYTHON= scripts/find_python.sh 3.12); then \
	  PYTHON=$$python NUMPY_MAJOR=1 scripts/install.sh .venvs/numpy1 sim,test && \
	  STOCH_TEST_WORKER=1 .venvs/numpy1/bin/pytest $(SMOKE_TESTS); \
	else echo "Skipped the tests on NumPy 1.26"; fi

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	nice -n 19 $(BIN)/mypy

# The tests drive Chromium, and render with EGL.
browser:
	command -v chromium && ldconfig -p | grep -q libEGL_mesa || { \
	  $(SUDO) apt-get update -qq && \
	  $(SUDO) apt-get install -qq -y --no-install-recommends \
	    chromium fonts-dejavu-core libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libopengl0; }

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

# The launch files cannot import the option models, so they read this table.
arguments: setup
	$(BIN)/python -c 'from stoch_bringup.launch_arguments import *; print(format_argument_table())' \
	  >src/stoch_bringup/config/arguments.yaml

# Move every pin to its latest release. The ROS extras pin the ROS wheels themselves.
RESOLVE := $(BIN)/uv pip compile pyproject.toml --extra dev --no-annotate \
  --custom-compile-command 'make constraints' --color never
constraints: setup
	$(RESOLVE) --python-version 3.14 --upgrade --quiet --output-file constraints/numpy2.txt
	echo 'numpy<2' | \
	  $(RESOLVE) --python-version 3.12 --upgrade --quiet --output-file constraints/numpy1.txt --constraints -
