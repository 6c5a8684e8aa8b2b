GO ?= go
GO_BUILD := $(GO) build -trimpath -ldflags='-s -w'
TOOLS := $(CURDIR)/.tools

.PHONY: build cli generate test clean

build: cli

cli:
	CGO_ENABLED=0 $(GO_BUILD) -o bin/boardsmith ./cmd/boardsmith

generate:
	$(GO) generate ./...

test:
	$(GO) test ./...
	PATH="$$($(GO) env GOROOT)/lib/wasm:$$PATH" GOOS=js GOARCH=wasm $(GO) test ./engine/...

clean:
	rm -rf bin
