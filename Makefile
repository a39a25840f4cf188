export CGO_ENABLED := 0

.PHONY: build demo test clean

# gpx looks for its plugins beside itself, so all programs go in one folder.
build:
	go build -ldflags='-s -w' -o bin/ ./cmd/... ./plugins/...

demo: build
	bin/gpx demo --out demo

test: build
	go test ./...

clean:
	rm -rf bin demo dist
