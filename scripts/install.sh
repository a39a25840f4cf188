#!/bin/sh
# Builds gpx for $GOOS and $GOARCH, and lays it out under $DESTDIR$PREFIX. Run it from the top of the source.
set -eu
umask 022
case $PREFIX in "~" | "~/"*) PREFIX=$HOME${PREFIX#"~"} ;; esac # Not every shell expands PREFIX=~/.local.
top=${DESTDIR-}$PREFIX
src=$top/share/gpx/src
doc=$top/share/doc/gpx

# copy FOLDER copies the files that standard input lists, with their paths.
copy() {
	while read -r file; do
		mkdir -p "$1/$(dirname "$file")"
		install -m 644 "$file" "$1/$file"
	done
}

# The GPU's plugin loads the driver through the C library, so it is not static, and comes only with CUDA=1.
packages=$(go list ./cmd/... ./plugins/...)
[ -n "${CUDA-}" ] || packages=$(echo "$packages" | grep -v -e /simulators/cuda -e /gpx-simulator-cuda)

mkdir -p "$top/bin"
CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$top/bin/" $packages

rm -rf "$src" "$doc" # Files of an earlier release would not compile with these.
find go.mod go.sum sdk \( -name gen -o -name python -o -name testdata -o -name '*_test.go' \) -prune -o -type f -print | copy "$src"
find . -maxdepth 1 -name 'LICENSE*' | copy "$src"
find . -maxdepth 1 \( -name 'LICENSE*' -o -name README.md -o -name CHANGELOG.md \) | copy "$doc"
find docs examples/clients/GpxModel.m -type f | copy "$doc"

# The licences of the code in the programs ask to travel with them.
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' $packages | sort -u |
	while read -r module folder; do
		find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
			while read -r file; do
				printf '\n==== %s: %s ====\n\n' "$module" "$(basename "$file")"
				cat "$file"
			done
	done >"$doc/THIRD-PARTY.txt"
{ printf '\n==== Public holidays ====\n\n' && cat host/series/internal/calendar/regions/LICENSE*; } >>"$doc/THIRD-PARTY.txt"
