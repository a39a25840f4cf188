#!/bin/sh
# Writes to $DIST a wheel of the Python package with the programs inside, for $GOOS and $GOARCH.
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM

# The programs are static, so one wheel serves glibc and musl. Go 1.26 needs macOS 12.
case $(go env GOOS)/$(go env GOARCH) in
linux/amd64) platform=manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64 ;;
linux/arm64) platform=manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64 ;;
darwin/amd64) platform=macosx_12_0_x86_64 ;;
darwin/arm64) platform=macosx_12_0_arm64 ;;
windows/amd64) platform=win_amd64 ;;
*) echo "gpx runs on Linux and macOS, on amd64 and arm64, and on Windows on amd64" >&2 && exit 1 ;;
esac

DESTDIR='' PREFIX=$stage scripts/install.sh
GPX_PROGRAMS=$stage GPX_WHEEL_PLATFORM=$platform "$PYTHON" -m build --wheel --no-isolation --outdir "$DIST" sdk/python
