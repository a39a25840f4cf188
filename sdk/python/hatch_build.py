"""Puts the programs into the wheel, if $GPX_PROGRAMS names an installation of them. `make wheel` does that."""

import os
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class Programs(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if programs := os.environ.get("GPX_PROGRAMS"):
            build_data["force_include"][programs] = "gpx/_programs"
            build_data["pure_python"], build_data["tag"] = False, "py3-none-" + os.environ["GPX_WHEEL_PLATFORM"]


class Command(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        """Only a wheel with the programs has the command, which would otherwise hide the gpx on the PATH."""
        metadata["scripts"] = {"gpx": "gpx._program:become"} if os.environ.get("GPX_PROGRAMS") else {}
