PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
export DESTDIR PREFIX DIST
VERSION = $(shell sed -n 's/^const Version = "\(.*\)"$$/\1/p' sdk/component.go)

LINTER := .tools/v2.15.0/golangci-lint
BUF ?= .tools/v1.75.0/buf
PROTOC_GEN_GO := .tools/v1.36.12/protoc-gen-go
GENERATE = PATH="$(abspath $(dir $(PROTOC_GEN_GO))):$$PATH" $(BUF) generate sdk/proto --template sdk/proto/buf.gen.yaml
# An environment with what sdk/python/environment.yml lists. micromamba makes the default one.
PYTHON_ENV ?= .tools/python
HOLIDAYS_ENV ?= .tools/holidays
EXPORT_ENV ?= .tools/export
PYTHON_BIN = $(abspath $(PYTHON_ENV))/bin
IN_CHECKOUT = PATH="$(CURDIR)/bin:$$PATH" PYTHONPATH="$(CURDIR)/sdk/python/src"
generate-python = $(PYTHON_BIN)/protoc -I sdk/proto --python_out=$1 --pyi_out=$1 sdk/proto/gpx/v2/*.proto
# The examples and the assembly generator are modules of their own.
MODULES = $(dir $(shell git ls-files '*go.mod'))

.PHONY: build demo test accuracy test-paths test-cuda lint lint-proto proto bench bench-fit test-slurm test-install install dist clean
.PHONY: lint-python test-python wheel test-wheel bench-python holidays test-export lint-platforms test-wine version docs

# gpx looks for its plugins beside itself, so all programs go in one folder.
build:
	go build -ldflags='-s -w' -o bin/ ./cmd/... ./plugins/...

demo: build
	bin/gpx demo --out demo

test: build
	go test ./...

# Writes docs/reference.md, which is committed, from what the programs print.
docs: build
	go test -count=1 ./integration -run ReferenceIsCurrent -update

# The other arithmetic paths give the reference values too. This needs x86-64 and qemu-user.
test-paths: build
	GPX_CPU=avx2 go test -count=1 ./integration -run Match
	GPX_CPU=generic go test -count=1 ./integration -run Match
	GOARCH=arm64 go test -exec qemu-aarch64 ./sdk/linalg/...

# The GPU's simulators, on a stand-in for its driver that runs their code on the CPU. This needs g++.
test-cuda: build .tools/emulator/libcuda.so.1
	LD_LIBRARY_PATH="$(CURDIR)/.tools/emulator" go test -count=1 ./plugins/simulators ./cmd/gpx -run CUDA -gpu

.tools/emulator/libcuda.so.1: plugins/simulators/cuda/testdata/emulator.cpp plugins/simulators/cuda/device.cu
	mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -U_FORTIFY_SOURCE -fno-strict-aliasing -shared -fPIC -o $@ $<

lint: lint-proto lint-python lint-platforms $(LINTER)
	! gofmt -l $$(git ls-files '*.go') | grep .
	for module in $(MODULES); do (cd $$module && go vet ./... && "$(CURDIR)/$(LINTER)" run) || exit; done

# The programs as Windows and macOS would build them. Most tests need Unix, so all are left out.
lint-platforms:
	for target in 'GOOS=windows GOARCH=amd64' 'GOOS=darwin GOARCH=arm64'; do \
		go run -exec "env $$target CGO_ENABLED=0 GOGC=400" scripts/vet.go \
			-test=false ./cmd/... ./host/... ./sdk/... ./plugins/... || exit; \
	done

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(notdir $(@D))

# Writes the Go and Python code of the plugin protocol, which is committed.
proto: $(BUF) $(PROTOC_GEN_GO) $(PYTHON_ENV)
	$(GENERATE) --output sdk/proto
	$(call generate-python,sdk/python/src)

lint-proto: $(BUF) $(PROTOC_GEN_GO) $(PYTHON_ENV)
	$(BUF) lint sdk/proto
	$(BUF) format --diff --exit-code sdk/proto
	rm -rf .tools/generated && $(GENERATE) --output .tools/generated
	diff -r -x '*.proto' -x doc.go sdk/proto/gpx .tools/generated/gpx || { echo "run 'make proto'"; exit 1; }
	rm -rf .tools/generated/* && $(call generate-python,.tools/generated)
	diff -r -x '__*' sdk/python/src/gpx/v2 .tools/generated/gpx/v2 || { echo "run 'make proto'"; exit 1; }

.tools/%/buf:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/bufbuild/buf/cmd/buf@$*

.tools/%/protoc-gen-go:
	GOBIN="$(CURDIR)/$(@D)" go install google.golang.org/protobuf/cmd/protoc-gen-go@$*

.tools/python: sdk/python/environment.yml
.tools/holidays: scripts/holidays/environment.yml
.tools/export: examples/mpc/environment.yml
.tools/python .tools/holidays .tools/export:
	micromamba create --quiet --yes --no-pyc --prefix "$(CURDIR)/$@" --file $<
	touch $@

lint-python: $(PYTHON_ENV) $(HOLIDAYS_ENV)
	$(PYTHON_BIN)/ruff check
	$(PYTHON_BIN)/ruff format --diff
	cd sdk/python && $(PYTHON_BIN)/mypy && $(PYTHON_BIN)/mypy --platform win32 src/gpx/_program.py
	$(PYTHON_BIN)/mypy --strict --python-executable $(HOLIDAYS_ENV)/bin/python scripts/holidays

# Writes the table of public holidays, which is committed.
holidays: $(HOLIDAYS_ENV)
	$(HOLIDAYS_ENV)/bin/python scripts/holidays/generate.py host/series/internal/calendar/regions

test-python: build $(PYTHON_ENV)
	cd sdk/python && $(IN_CHECKOUT) $(PYTHON_BIN)/python -m pytest -q

# Exported models in C, NumPy, CasADi and FMPy. This needs gcc.
test-export: build $(EXPORT_ENV)
	gcc --version >/dev/null
	go test -count=1 ./host/internal/control/export -python "$(abspath $(EXPORT_ENV))/bin/python"

wheel test-wheel: $(PYTHON_ENV)
	PYTHON="$(PYTHON_BIN)/python" scripts/$@.sh

bench-python: build $(PYTHON_ENV)
	$(IN_CHECKOUT) $(PYTHON_BIN)/python bench/package.py

# See bench/README.md for what these need, and for ROWS, PLANTS and SCALE. They measure static programs, as a release has.
RELEASE ?= .tools/gpx-f4d9182
SCALE ?= 1
BENCH = go test ./bench -run '^$$' -benchtime 1x -timeout 2h -release "$(abspath $(RELEASE))" -scale $(SCALE)
bench bench-fit .tools/gpx-f4d9182: export CGO_ENABLED := 0
bench: build $(RELEASE)
	$(BENCH) -bench 'Table/^($(or $(ROWS),.*))$$'

bench-fit: build $(RELEASE)
	$(BENCH) -bench Plants -plants '$(PLANTS)'

.tools/gpx-f4d9182:
	mkdir -p $@.new/source
	git archive f4d9182 | tar -x -C $@.new/source
	go build -C $@.new/source -ldflags='-s -w' -o .. ./cmd/... ./plugins/...
	rm -r $@.new/source && mv $@.new $@

# The limits on the tables in docs/accuracy.md. gpx benchmark runs bench/suites/plants.yaml on the records in $GPX_DATA.
SEEDS ?= 5
accuracy: build
	go test -count=1 -timeout=0 -v ./bench/accuracy ./host/internal/control/response -seeds=$(SEEDS)
	go test -count=1 -timeout=0 -v ./plugins/approximations/statespace/paths -run Intervals -logs=1000

# This one needs root, Slurm and munge.
test-slurm: build
	scripts/with-slurm.sh go test -count=1 -parallel=3 ./host/internal/cluster/slurm
	go test ./host/internal/cluster/shard ./cmd/gpx -run 'Refused|Scripts/(merge|executor)'

# The Windows archive under Wine. This needs Debian's wine, wine64, gcc-mingw-w64-x86-64-win32, zip and unzip.
test-wine:
	scripts/test-wine.sh

test-install:
	scripts/test-install.sh

install:
	scripts/install.sh

dist:
	VERSION=$(VERSION) scripts/dist.sh $(PLATFORMS)

# Copies sdk.Version into the Python package, where it is committed.
version:
	perl -pi -e 's/^__version__ = .*/__version__ = "$(VERSION)"/' sdk/python/src/gpx/_release.py

clean:
	rm -rf bin demo dist
