GO ?= go
PREFIX ?= /usr/local
BUILD ?= build
DIST ?= dist

# To cross-build, set GOOS, GOARCH and CC. Go would then turn cgo off, and SQLite needs it.
export CGO_ENABLED = 1
TARGET_OS := $(shell $(GO) env GOOS)
TARGET_ARCH := $(shell $(GO) env GOARCH)
PROGRAM := psyql$(shell $(GO) env GOEXE)
LIBRARY := psyql.$(if $(filter windows,$(TARGET_OS)),dll,$(if $(filter darwin,$(TARGET_OS)),dylib,so))

VERSION = $(shell sed -n 's/^[[:space:]]*Version = "\(.*\)"/\1/p' estimators/model/summary.go)
RELEASE = psyql-$(VERSION)-$(TARGET_OS)-$(TARGET_ARCH)
# SQLite's headers come from the driver's module, which has no folder until it is downloaded.
DRIVER := github.com/mattn/go-sqlite3
SQLITE_HEADERS = $(shell $(GO) mod download $(DRIVER) && $(GO) list -m -f '{{.Dir}}' $(DRIVER))
# ./... leaves out testdata, and the generator is a module of its own.
PACKAGES := ./... ./testdata/bench ./testdata/sqltest
GENERATOR := estimators/internal/kernel/generate

.PHONY: build shell library test lint check-api generate install clean demo bench study
.PHONY: stage-library stage dist wheel node-library version

build: shell library

# The tags give the shell SQLite's own ln(), exp(), sqrt() and the like, and FTS5.
shell:
	$(GO) build $(BUILD_FLAGS) -ldflags='$(LINK_FLAGS)' -tags sqlite_math_functions,sqlite_fts5 \
		-o $(BUILD)/$(PROGRAM) ./cli/psyql

# extension/signals.go explains the linker's flags.
library:
	CGO_CPPFLAGS='"-I$(SQLITE_HEADERS)"' $(GO) build $(BUILD_FLAGS) -tags psyql_loadable -buildmode=c-shared \
		-ldflags='$(LINK_FLAGS) -checklinkname=0 -X runtime.godebugDefault=gcshrinkstackoff=1' \
		-o $(BUILD)/$(LIBRARY) ./extension/loadable
	@rm -f $(BUILD)/psyql.h

# Property-based tests get a fixed seed; RAPID_SEED=0 draws a new one.
# A test that needs another program, such as R, is skipped without it, unless CI is set.
test: export RAPID_SEED ?= 1
test: build
	$(GO) test -timeout 30m ./...

lint:
	@unformatted=$$(gofmt -l cli docs estimators extension sqlfuncs testdata) && \
		test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(GO) vet $(PACKAGES)
	golangci-lint run $(PACKAGES)
	cd $(GENERATOR) && $(GO) vet ./... && golangci-lint run ./...

check-api:
	$(CC) -fsyntax-only -Wall -Werror -pedantic-errors -Iextension -I"$(SQLITE_HEADERS)" .ci/check_api.c

generate:
	$(GO) generate ./...

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/lib"
	install $(BUILD)/$(PROGRAM) "$(DESTDIR)$(PREFIX)/bin"
	install $(BUILD)/$(LIBRARY) "$(DESTDIR)$(PREFIX)/lib"

# What goes into a package is built apart, with no symbols and no paths of this machine.
STAGE = $(BUILD)/release/$(RELEASE)
RELEASE_FLAGS ?= BUILD_FLAGS=-trimpath LINK_FLAGS='-s -w'
# The packer runs here, whatever the target is.
PACK = GOOS= GOARCH= CGO_ENABLED=0 $(GO) run ./extension/packaging \
	-platform $(TARGET_OS)/$(TARGET_ARCH) -built "$(STAGE)" -out "$(DIST)"

stage-library:
	rm -rf "$(STAGE)"
	$(MAKE) library BUILD="$(STAGE)" $(RELEASE_FLAGS)
	GO=$(GO) sh .ci/licences "$(STAGE)/licences"

stage: stage-library
	$(MAKE) shell BUILD="$(STAGE)" $(RELEASE_FLAGS)

dist: stage
	$(PACK) wheel npm
	cp -R LICENSE $(wildcard *.md) docs "$(STAGE)"
	tar -C "$(BUILD)/release" -czf "$(DIST)/$(RELEASE).tar.gz" $(RELEASE)

# pip and npm make these two when they install from a git URL.
wheel: stage
	$(PACK) wheel

node-library: stage-library
	$(PACK) node-library

version:
	@echo $(VERSION)

clean:
	rm -rf build dist extension/packaging/node/*/

demo: build
	rm -f $(BUILD)/demo.db
	$(BUILD)/$(PROGRAM) $(BUILD)/demo.db < testdata/load.sql
	$(BUILD)/$(PROGRAM) $(BUILD)/demo.db < testdata/demo.sql

bench: build
	$(GO) run ./testdata/bench

# Every study runs, even after one has missed its aims.
study:
	@status=0; for program in $$(find ./estimators -name study -type d | sort); do \
		echo "$(GO) run $$program"; $(GO) run $$program || status=1; done; exit $$status
