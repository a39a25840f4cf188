#!/bin/sh
# Builds the wheel, installs it in a new environment, and runs the notebook and a new plugin from it,
# with neither Go nor the source at hand. Its dependencies are those of $PYTHON.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

DIST=$work scripts/wheel.sh
cp examples/tour.ipynb "$work"
cd "$work"
"$PYTHON" -m venv --system-site-packages --without-pip venv
venv/bin/python -m pip install --quiet --no-index "$(echo ./*.whl)[plugin]"

alone() { env -i HOME="$work" PATH=/usr/bin:/bin "$@"; }
alone venv/bin/python -c 'from nbclient.cli import main; main()' tour.ipynb
alone venv/bin/gpx plugin new kernel cauchy --language python >/dev/null
alone venv/bin/gpx plugin check ./gpx-kernel-cauchy
