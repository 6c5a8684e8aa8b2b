GO ?= go
# In a tree without its own .git, git would describe some repository above it.
VERSION := $(or $(if $(wildcard .git),$(shell git describe --tags --match 'v[0-9]*' --always --dirty)),devel)
GO_BUILD := $(GO) build -trimpath -buildvcs=false
STAMP := -ldflags='-s -w -X github.com/boardsmith-dev/boardsmith/internal/version.stamped=$(VERSION)'
# With the programs' settings, a build tool shares their compiled packages.
GO_RUN := CGO_ENABLED=0 $(GO) run -trimpath
PREFIX ?= /usr/local
TOOLS := $(CURDIR)/.tools

.PHONY: build library bench bench-library cli page serve run dist dist-all install uninstall generate lint test-tools test test-quick test-kubernetes clean

LIBRARY := $(if $(filter Linux,$(shell uname -s)),library)

# The server is last, so that the rest can be used while its page is compressed.
build: cli $(LIBRARY) serve

cli:
	CGO_ENABLED=0 $(GO_BUILD) $(STAMP) -o bin/boardsmith ./cmd/boardsmith

library:
	CGO_ENABLED=1 $(GO_BUILD) -buildmode=c-shared \
		-ldflags='-s -w -extldflags=-Wl,-soname,libnvidia-ml.so.1' -o bin/libnvidia-ml.so.1 ./cmd/libnvml
	rm -f bin/libnvidia-ml.so.h

# BENCH=Keystroke runs one part, and BENCHFLAGS=-quick takes fewer samples.
BENCH ?= .
bench: page web/node_modules
	cd tests/bench && $(GO) test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 30m $(BENCHFLAGS)

bench-library:
	$(GO) test ./tests/clients -run '^$$' -bench Polling -benchtime 15x

# The server embeds the page, so the page comes first. Compressing it as far as
# Brotli goes takes about a minute, once for each change; `run` does without.
PACK ?= -best
page:
	$(GO_RUN) ./internal/site/pack $(PACK)

serve: page
	CGO_ENABLED=0 $(GO_BUILD) $(STAMP) -o bin/boardsmith-serve ./cmd/serve

run: PACK =
run: serve
	@exec bin/boardsmith-serve $(if $(ADDR),--addr $(ADDR))

dist: page
	$(GO_RUN) ./internal/tools/dist -version '$(VERSION)' $(PLATFORMS)

dist-all: PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist-all: dist

# A shell may leave the ~ of PREFIX=~/.local as it is.
ROOT = $(DESTDIR)$(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(PREFIX))

# The library gets a folder that the loader does not search. In lib/ itself it
# would stand in for a real driver's in every program on the machine.
install: build
	install -d "$(ROOT)/bin" "$(ROOT)/share/boardsmith/schema"
	install -m 755 bin/boardsmith bin/boardsmith-serve "$(ROOT)/bin"
	install -m 644 schema/*.schema.json "$(ROOT)/share/boardsmith/schema"
ifdef LIBRARY
	install -d "$(ROOT)/lib/boardsmith"
	install -m 755 bin/libnvidia-ml.so.1 "$(ROOT)/lib/boardsmith"
endif

uninstall:
	rm -f "$(ROOT)/bin/boardsmith" "$(ROOT)/bin/boardsmith-serve"
	rm -rf "$(ROOT)/lib/boardsmith" "$(ROOT)/share/boardsmith"

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@

generate: web/node_modules
	$(GO) generate ./...
	cd web && npm run --silent build

GOLANGCI_LINT := $(TOOLS)/golangci-lint
$(GOLANGCI_LINT):
	GOBIN=$(TOOLS) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

WASM := GOOS=js GOARCH=wasm
lint: $(GOLANGCI_LINT) web/node_modules
	$(GOLANGCI_LINT) run ./...
	cd tools/kubelet && $(GOLANGCI_LINT) run ./...
	$(GO) vet ./...
	$(WASM) $(GO) vet ./...
	cd web && npm run --silent lint && npm run --silent typecheck

test-tools:
	tools/setup-tests $(TOOLS)

test: export BOARDSMITH_NVIDIA_SMI ?= $(TOOLS)/nvidia-smi
test: export BOARDSMITH_PYTHON ?= $(TOOLS)/python/bin/python
test: test-tools
	$(MAKE) --no-print-directory web/node_modules
	$(GO) test -timeout 30m $$($(GO) list ./... | grep -Ev '/tests/(kubernetes|programs)$$')
	$(GO) test -race ./engine ./native/...
	$(GO) build -o $(TOOLS)/run-wasm ./internal/site/wasmopt/run
	PATH="$$($(GO) env GOROOT)/lib/wasm:$$PATH" $(WASM) $(GO) test -timeout 30m -exec '$(TOOLS)/run-wasm' ./engine/...

# For everyday work: all but the tests under tests/, which build and run whole programs.
test-quick:
	$(GO) test $$($(GO) list ./... | grep -v '/tests/')

# NVIDIA's Kubernetes programs over the library, and a control plane over our objects.
test-kubernetes: export BOARDSMITH_KUBERNETES = $(TOOLS)/kubernetes/bin
test-kubernetes: test-tools
	tools/setup-kubernetes $(TOOLS)/kubernetes
	$(GO) test -timeout 30m -p 1 ./tests/kubernetes ./tests/programs

clean:
	rm -rf bin dist internal/site/built/*
