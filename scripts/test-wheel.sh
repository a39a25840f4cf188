#!/bin/sh
# Builds the wheel, installs it in a new environment, and runs the notebook and a new plugin from it,
# with neither Go nor the source at hand. Then it installs the last commit's package from a git URL.
# The dependencies are those of $PYTHON.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

DIST=$work scripts/wheel.sh
cp examples/tour.ipynb examples/tank/train.csv "$work"
url="git+file://$PWD#subdirectory=sdk/python"
cd "$work"
"$PYTHON" -m venv --system-site-packages --without-pip venv
venv/bin/python -m pip install --quiet --no-index "$(echo ./*.whl)[plugin]"

alone() { env -i HOME="$work" PATH=/usr/bin:/bin "$@"; }
alone venv/bin/python -c 'from nbclient.cli import main; main()' tour.ipynb
alone venv/bin/gpx plugin new kernel cauchy --language python >/dev/null
alone venv/bin/gpx plugin check ./gpx-kernel-cauchy

# From a URL the package has neither the programs nor the command, and runs the gpx on the PATH.
"$PYTHON" -m venv --system-site-packages --without-pip plain
plain/bin/python -m pip install --quiet --no-index --no-build-isolation "$url"
test ! -e plain/bin/gpx
alone PATH="$work/venv/bin" plain/bin/python - <<'EOF'
import gpx
model = gpx.fit("train.csv", inputs="pump", outputs="level", na=1, nb=1, kernel="linear", approximation="vfe")
assert model.simulate("train.csv").scores["level"]["fit_percent"] > 80
EOF
