GO ?= go
PREFIX ?= /usr/local

GOOS := $(shell $(GO) env GOOS)
LIBRARY := psyql.$(if $(filter windows,$(GOOS)),dll,$(if $(filter darwin,$(GOOS)),dylib,so))
SHELL_PROGRAM := psyql$(shell $(GO) env GOEXE)
# The loadable library takes SQLite's headers from the driver's module.
SQLITE_HEADERS = $(shell $(GO) mod download github.com/mattn/go-sqlite3 && $(GO) list -m -f '{{.Dir}}' github.com/mattn/go-sqlite3)

.PHONY: build shell library
build: shell library

shell:
	$(GO) build -o build/$(SHELL_PROGRAM) ./cli/psyql

library:
	CGO_CPPFLAGS='"-I$(SQLITE_HEADERS)"' $(GO) build -tags psyql_loadable -buildmode=c-shared -o build/$(LIBRARY) ./extension/loadable
