GO ?= go
GO_BUILD := $(GO) build -trimpath -ldflags='-s -w'
TOOLS := $(CURDIR)/.tools

.PHONY: build library bench-library cli generate test clean

build: cli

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

generate:
	$(GO) generate ./...

test:
	$(GO) test ./...
	PATH="$$($(GO) env GOROOT)/lib/wasm:$$PATH" GOOS=js GOARCH=wasm $(GO) test ./engine/...

clean:
	rm -rf bin
