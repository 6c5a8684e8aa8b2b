GO ?= go
GO_BUILD := $(GO) build -trimpath -ldflags='-s -w'
TOOLS := $(CURDIR)/.tools

.PHONY: build library bench-library cli page serve run generate lint test-tools test clean

build: cli serve

cli:
	CGO_ENABLED=0 $(GO_BUILD) -o bin/boardsmith ./cmd/boardsmith

ifeq ($(shell uname -s),Linux)
build: library
endif

library:
	CGO_ENABLED=1 $(GO) build -trimpath -buildmode=c-shared \
		-ldflags='-s -w -extldflags=-Wl,-soname,libnvidia-ml.so.1' -o bin/libnvidia-ml.so.1 ./cmd/libnvml
	rm -f bin/libnvidia-ml.so.h

bench-library:
	$(GO) test ./tests/clients -run '^$$' -bench Polling -benchtime 15x

# The server embeds the page, so the page comes first. Compressing it as far as
# Brotli goes takes about a minute, once for each change; `run` does without.
PACK ?= -best
page:
	$(GO) run ./internal/site/pack $(PACK)

serve: page
	CGO_ENABLED=0 $(GO_BUILD) -o bin/boardsmith-serve ./cmd/serve

run: PACK =
run: serve
	@exec bin/boardsmith-serve $(if $(ADDR),--addr $(ADDR))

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
	$(GO) vet ./...
	$(WASM) $(GO) vet ./...
	cd web && npm run --silent lint && npm run --silent typecheck

test-tools:
	tools/setup-tests $(TOOLS)

test: export BOARDSMITH_NVIDIA_SMI ?= $(TOOLS)/nvidia-smi
test: export BOARDSMITH_PYTHON ?= $(TOOLS)/python/bin/python
test: test-tools
	$(GO) test -timeout 30m ./...
	$(GO) test -race ./engine ./native/...
	PATH="$$($(GO) env GOROOT)/lib/wasm:$$PATH" $(WASM) $(GO) test ./engine/...

clean:
	rm -rf bin internal/site/built/*
