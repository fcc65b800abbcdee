# Needs Go, a C compiler and Python with its headers; installs the rest into .venv.

PYTHON ?= python3
VENV ?= .venv
GOLANGCI_LINT_VERSION := v2.16.0

BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
export GOFLAGS += -trimpath

# SQLite takes a minute to optimise, which the checking builds do not need.
CHECKING := CGO_CFLAGS=-O0

.PHONY: demo test lint lint-go lint-python test-go test-python bench fuzz build

# make demo EDGES=my-edges.csv analyses your own file.
demo: $(VENV)/has-demo build
	python examples/demo.py $(if $(EDGES),"$(EDGES)")

# Side by side, since compiling SQLite and installing packages take one core each.
test:
	$(MAKE) -j2 test-python test-go

lint: lint-go lint-python

lint-go:
	test -z "$$(gofmt -l $$(go list -f '{{.Dir}}' ./...) | tee /dev/stderr)"
	command -v golangci-lint >/dev/null || GOBIN=$(BIN) go install \
		github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	$(CHECKING) golangci-lint run

lint-python: $(VENV)/has-test
	$(MAKE) build
	ruff format --check .
	ruff check .
	mypy

test-go: lint-go
	$(CHECKING) go test -race ./...

# The calls that cross the boundary run again, with Go checking every pointer that it shares with C.
test-python: lint-python
	pytest -q -n auto --timeout 240
	$(CHECKING) GOEXPERIMENT=cgocheck2 python setup.py -q build --build-lib build/cgocheck
	PYTHONPATH=build/cgocheck pytest -q --timeout 240 tests/test_boundary.py tests/test_docs.py

# make bench ROWS="join/ link/ --memory" picks rows and options.
bench: $(VENV)/has-bench build
	python -m bench $(ROWS)

FUZZTIME ?= 10m
fuzz:
	for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep ^Fuzz); do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit; done; done

build: $(BIN)/pip
	pip install -q -e .

$(VENV)/has-%: pyproject.toml $(BIN)/pip
	pip install -q --group $*
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q "pip>=25.1"
