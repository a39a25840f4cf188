import os
import sys

import pytest
from support import STRUCTURE, TANK, tank

import gpx


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps the user's own plugins and defaults out, and runs scripts with this Python."""
    folder = str(tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        for name in "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME":
            patch.setenv(name, folder)
        patch.delenv("GPX_PLUGIN_PATH", raising=False)
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def log():
    return tank(200, seed=0)


@pytest.fixture
def record():
    return tank(60, seed=1)


@pytest.fixture(scope="session")
def model(home):
    with gpx.fit(tank(200, seed=0), **TANK, **STRUCTURE) as fitted:
        yield fitted
