# Targets are described in tests/README.md and README.md.

GO ?= go

# macOS 15.4 added strchrnul, which the parser's C code otherwise defines itself.
ifeq ($(shell uname -s),Darwin)
ifneq ($(shell grep -ls strchrnul "$$(xcrun --show-sdk-path)"/usr/include/*string.h),)
export CGO_CFLAGS := $(shell $(GO) env CGO_CFLAGS) -DHAVE_STRCHRNUL -Wno-unguarded-availability-new
endif
endif

.PHONY: build run cluster install dist test test-integration test-race test-race-all soak fuzz test-changes test-superset rewrite regress bench lint clean

build:
	$(GO) build -o bin/pimento ./cmd/pimento

# make run ARGS='--pg 127.0.0.1:5433'
run: build
	@exec bin/pimento serve $(ARGS)

# A scheduler, two executors, SeaweedFS and Trino, until Ctrl-C.
cluster: build
	$(GO) build -o bin/playground ./tests/playground
	@exec bin/playground

# make install PREFIX=$HOME/.local
PREFIX ?= /usr/local
install:
	GO='$(GO)' scripts/install '$(PREFIX)' '$(DESTDIR)'

DIST ?= dist
dist:
	GO='$(GO)' scripts/dist '$(DIST)'

test:
	$(GO) test $(ARGS) ./...

test-integration:
	$(GO) test -tags integration -timeout 30m $(ARGS) ./...

# The tests that run transactions, flushes and compactions in their own process.
test-race:
	$(GO) test -race $(ARGS) -run 'TestHistories|TestAgainstModel|TestConcurrentCommits|TestCachedAnswers' ./tests/isolation ./storage/cayenne ./engine

# Every test, and a server that stops at its first race.
test-race-all:
	$(GO) build -race -o bin/pimento-race ./cmd/pimento
	PIMENTO_BIN='$(CURDIR)/bin/pimento-race' GORACE='halt_on_error=1 atexit_sleep_ms=0' PIMENTO_TPCH_SCALE=0.1 \
		$(GO) test -race -tags integration -timeout 2h $(ARGS) ./...

# The integration tests soak a server for seconds. This does so for an hour, and checks that nothing grows.
soak:
	$(GO) test -tags integration -timeout 0 -count 1 -v ./tests/soak -duration $(or $(TIME),1h)

# make fuzz TIME=10m ARGS='pgwire sql/parse'
fuzz:
	GO='$(GO)' scripts/fuzz $(or $(TIME),1m) $(ARGS)

# The integration tests run a few rounds of each change stream's random workload. This runs many.
test-changes:
	$(GO) test -tags integration -timeout 2h ./tests/datasets -run 'Chaos' $(ARGS) -chaos-rounds 100

# Superset takes minutes to install, so it is not among the integration tests.
test-superset:
	$(GO) test -tags integration,superset -timeout 30m $(ARGS) ./tests/clients -run TestSuperset

# make rewrite SCRIPTS=joins/outer
rewrite:
	$(if $(SCRIPTS),,$(error Name the scripts: make rewrite SCRIPTS=area or SCRIPTS=area/name))
	$(GO) test ./tests/scripts -count=1 -v -run 'TestRewrite/$(SCRIPTS)' -rewrite

# make regress ARGS='-dir DIR -v arrays'
regress:
	$(GO) run ./tests/regress $(ARGS)

# make bench ARGS='-suite tpch -scale 0.1'
bench:
	$(GO) run ./tests/bench $(ARGS)

lint:
	scripts/lint $(ARGS)

clean:
	rm -rf bin dist
