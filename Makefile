GO ?= go
GO_BUILD := $(GO) build -trimpath -ldflags='-s -w'
TOOLS := $(CURDIR)/.tools

.PHONY: build library bench-library cli page serve run generate test clean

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

generate:
	$(GO) generate ./...

test:
	$(GO) test ./...
	PATH="$$($(GO) env GOROOT)/lib/wasm:$$PATH" GOOS=js GOARCH=wasm $(GO) test ./engine/...

clean:
	rm -rf bin internal/site/built/*
