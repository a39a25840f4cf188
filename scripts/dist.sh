#!/bin/sh
# Writes to $DIST an archive for each OS/ARCH that is given, and their checksums.
set -eu
version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' sdk/component.go)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM
mkdir -p "$DIST"

for platform; do
	name=gpx-${version:?}-${platform%/*}-${platform#*/}
	echo "$DIST/$name.tar.gz"
	GOOS=${platform%/*} GOARCH=${platform#*/} DESTDIR= PREFIX=$stage/$name scripts/install.sh
	tar -C "$stage" --owner=0 --group=0 --numeric-owner -czf "$DIST/.$name" "$name"
	mv "$DIST/.$name" "$DIST/$name.tar.gz"
	rm -rf "${stage:?}/$name"
done

cd "$DIST"
sum=$(command -v sha256sum || echo shasum -a 256)
$sum "gpx-$version"-*.tar.gz >.SHA256SUMS
mv .SHA256SUMS SHA256SUMS
