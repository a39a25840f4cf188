#!/bin/bash
# Builds the Windows archive and uses it under Wine, in a prefix of its own.
set -euo pipefail
work=$(mktemp -d)
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
trap 'wineserver -k || true; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
for_windows() { GOOS=windows GOARCH=amd64 CGO_ENABLED=0 "$@"; }

make --silent dist PLATFORMS=windows/amd64 DIST="$work"
for_windows go build -C examples/plugins/gpx-kernel-wendland -trimpath -o "$work/outside/"
# Wine 8 lacks the call by which Go clears a test's folder, so the tests take Go's way for an older Windows.
deletion=$(go env GOROOT)/src/internal/syscall/windows/at_windows.go
sed 's/^var TestDeleteatFallback bool/& = true/' "$deletion" >"$work/deletion.go"
echo "{\"Replace\": {\"$deletion\": \"$work/deletion.go\"}}" >"$work/overlay.json"
for_windows go test -c -trimpath -overlay "$work/overlay.json" -o "$work/" \
	./sdk/internal/doorbell ./host/internal/store/{atomicfile,filelock,scratch}
cd "$work"
unzip -q gpx-*.zip
mv gpx-*-windows-amd64 "my tools"
mkdir "$WINEPREFIX"
wineserver --persistent 2>/dev/null # At its end it lists the objects of killed processes.
wine wineboot --init >/dev/null 2>&1

# Go's runtime draws its random numbers from a library that Wine 8 lacks.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -x c -o "$library" - <<'EOF'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
EOF

gpx() { wine "$work/my tools/bin/gpx.exe" "$@"; }

# running NAME prints the process id of each program of this prefix whose name starts so, and fails if there is none.
running() {
	for id in $(pgrep -f "$1[a-z-]*\.exe"); do
		if grep -qszxF "WINEPREFIX=$WINEPREFIX" "/proc/$id/environ"; then echo "$id"; fi
	done | grep .
}
no_plugin() { ! running gpx-; }

# soon COMMAND waits for up to 20 s until the command succeeds.
soon() {
	for _ in $(seq 200); do "$@" >/dev/null && return || sleep 0.1; done
	echo "still not so: $*" >&2 && return 1
}

for package in doorbell filelock scratch; do wine $package.test.exe; done
wine atomicfile.test.exe -test.run 'FailedWrite|Abandoned' # The others need modes, links or descriptors.
gpx demo >/dev/null
for file in demo.gpx demo-result.csv demo.png demo.html; do test -s "gpx-demo/$file"; done
echo "gpx demo runs"

awk 'BEGIN { print "y"; for (t = 0; t < 120; t++) print 10 + sin(t * atan2(1, 0) / 3) + rand() / 20 }' |
	gpx forecast - --column y --period 12 --horizon 4 -o ahead.csv >/dev/null
awk -F, 'NR > 1 { miss += ($2 - 10 - sin((NR - 2) * atan2(1, 0) / 3)) ^ 2 }
	END { exit NR != 5 || miss > 0.02 }' ahead.csv
echo "a forecast runs"

gpx plugin check outside/gpx-kernel-wendland.exe >/dev/null
gpx fit gpx-demo/demo-test.csv --inputs force --outputs position --na 2 --nb 2 --approximation vfe --kernel wendland \
	--plugin-dir outside -o outside.gpx >/dev/null
simulate() { gpx simulate outside.gpx gpx-demo/demo-test.csv --plugin-dir outside "$@" >/dev/null; }
simulate --samples 6000 --simulator cimc -o outside.csv # So many samples go to a temporary file.
soon no_plugin
echo "an outside kernel runs"

# A stopped plugin cannot see its lifeline end, so only its job object ends it.
simulate --samples 50000 --simulator cimc -o killed.csv 2>/dev/null &
soon running gpx-kernel-wendland
soon running gpx-simulator-cimc
sleep 1
kill -STOP "$(running gpx-kernel-wendland)"
wine taskkill /f /im gpx.exe >/dev/null
soon no_plugin
test ! -e killed.csv
test -z "$(find "$WINEPREFIX/drive_c/users" -name 'gpx-*')"
echo "killing gpx leaves no plugin and no temporary file"
