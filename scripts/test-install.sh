#!/bin/bash
# Installs the last commit in each of the three ways, removes its source, and uses what is left.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
export GOFLAGS=-buildvcs=auto # as by default

git -c advice.detachedHead=false clone --quiet --depth 1 "file://$PWD" "$work/clone"
cd "$work/clone"
commit=$(git rev-parse HEAD)
programs=$(find cmd plugins -type d -name 'gpx*' -exec basename {} \; | sort)
make --silent dist PLATFORMS="$(go env GOOS)/$(go env GOARCH)" DIST="$work/dist"
make --silent install DESTDIR="$work/staged" PREFIX="/my tools"
# With a release's flags, this need not compile everything again. make test builds and runs the programs with cgo on.
GOBIN=$work/go/bin CGO_ENABLED=0 go install -trimpath -ldflags='-s -w' ./...
cd "$work"
rm -rf clone

(cd dist && $(command -v sha256sum || echo shasum -a 256) --check SHA256SUMS)
mkdir unpacked
tar -C unpacked --strip-components=1 -xzf dist/*.tar.gz
diff <(cd unpacked && find . | sort) <(cd "staged/my tools" && find . | sort)

# as_new_user has no settings, no caches and no PATH.
as_new_user() { env -i HOME="$work/home" "$@"; }

for top in unpacked "staged/my tools" go; do
	wanted=$programs
	[ "$top" = go ] || wanted=$(echo "$programs" | grep -v cuda) # It is not static.
	diff <(echo "$wanted") <(ls "$top/bin" | sort)
	empty=$(mktemp -d "$work/empty.XXXXXX")
	(cd "$empty" && as_new_user "$work/$top/bin/gpx" demo >/dev/null)
	for file in demo.gpx demo-result.csv demo.png demo.html; do test -s "$empty/gpx-demo/$file"; done
	echo "$top: gpx demo runs"
done

as_new_user unpacked/bin/gpx version | grep -x "commit $commit" >/dev/null

# Through a link on the PATH, gpx still finds its plugins and the SDK's source.
ln -s "$work/unpacked/bin/gpx" link
as_new_user ./link plugin list | grep matern52 >/dev/null
as_new_user ./link plugin new kernel mine >/dev/null
go build -C gpx-kernel-mine -o "$work/mine/"
as_new_user ./link plugin list --plugin-dir mine | grep -w mine >/dev/null
echo "unpacked: a new plugin builds on the SDK's source"
