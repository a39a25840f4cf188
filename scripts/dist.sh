#!/bin/sh
# Writes to $DIST an archive of $VERSION for each OS/ARCH that is given, and their checksums.
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM
mkdir -p "$DIST"

for platform; do
	name=gpx-${VERSION:?}-${platform%/*}-${platform#*/}
	GOOS=${platform%/*} GOARCH=${platform#*/} DESTDIR= PREFIX=$stage/$name scripts/install.sh
	case $platform in
	windows/*) archive=$name.zip && (cd "$stage" && zip -qrX "$archive" "$name") ;;
	*) archive=$name.tar.gz && tar -C "$stage" --owner=0 --group=0 --numeric-owner -czf "$stage/$archive" "$name" ;;
	esac
	mv "$stage/$archive" "$DIST/.$name" # This may be a copy, and a rename is not.
	mv "$DIST/.$name" "$DIST/$archive"
	echo "$DIST/$archive"
	rm -rf "${stage:?}/$name"
done

cd "$DIST"
sum=$(command -v sha256sum || echo shasum -a 256)
$sum $(ls | grep -E "^gpx-$VERSION-.*\.(tar\.gz|zip)$") >.SHA256SUMS
mv .SHA256SUMS SHA256SUMS
