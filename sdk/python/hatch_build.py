"""Puts the programs into the wheel, if $GPX_PROGRAMS names an installation of them. `make wheel` does that."""

import os
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Programs(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if programs := os.environ.get("GPX_PROGRAMS"):
            build_data["force_include"][programs] = "gpx/_programs"
            # Only this wheel has the command, which would otherwise hide the gpx on the PATH.
            build_data["shared_scripts"][str(Path(self.root, "launcher.py"))] = "gpx"
            build_data["pure_python"], build_data["tag"] = False, "py3-none-" + os.environ["GPX_WHEEL_PLATFORM"]
