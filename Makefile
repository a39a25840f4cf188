export CGO_ENABLED := 0

PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
export DESTDIR PREFIX DIST

.PHONY: build demo test test-slurm test-install install dist clean

# gpx looks for its plugins beside itself, so all programs go in one folder.
build:
	go build -ldflags='-s -w' -o bin/ ./cmd/... ./plugins/...

demo: build
	bin/gpx demo --out demo

test: build
	go test ./...

# This one needs root, Slurm and munge.
test-slurm: build
	scripts/with-slurm.sh go test -count=1 -parallel=16 ./host/slurm
	go test ./host/shard ./cmd/gpx -run 'Refused|Scripts/(merge|executor)'

test-install:
	scripts/test-install.sh

install:
	scripts/install.sh

dist:
	scripts/dist.sh $(PLATFORMS)

clean:
	rm -rf bin demo dist
