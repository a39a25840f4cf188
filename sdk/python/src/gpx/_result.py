"""What a command gives back."""

import html
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from gpx import _files
from gpx._call import Call, Watcher
from gpx._column import Floats
from gpx._errors import GpxError
from gpx._files import Kept
from gpx._program import Json
from gpx._tables import Frame
from gpx._wording import FOLDER_PREFIX

Level = Literal["good", "note", "caution", "bad"]

NOT_CSV = (".xlsx", ".parquet", ".gz")  # gpx writes a result in the format that its name says.
CHANGED = "a data file or a plugin has changed since this result was made; make it again"


@dataclass(frozen=True)
class Verdict:
    """Whether to trust a run."""

    level: Level
    text: str
    reasons: Sequence["Verdict"] = ()

    @staticmethod
    def of(json: Json) -> "Verdict":
        return Verdict(json["level"], json["text"], tuple(map(Verdict.of, json.get("reasons") or ())))

    def __str__(self) -> str:
        return "\n".join([self.text, *(f"  {reason.level}: {reason.text}" for reason in self.reasons)])


@dataclass(frozen=True, repr=False)
class Picture:
    """A plot, which a notebook shows."""

    png: bytes

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return "<a plot; outside a notebook, give plot() a file to write>"


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


class PartialError(GpxError):
    """Some series failed, and the others were forecast."""

    result: "Result"
    """That of the others. Its `summary["failed"]` lists each failure."""


class Result:
    """A command's summary and table.

    The plot, the trajectories and further tables are made when they are asked for, by running the
    command again. With the same seed, that gives the same numbers. A pickle holds all that this takes,
    but for the files that the caller named.
    """

    def __init__(self, call: Call, progress: Watcher, *, of_data: bool = False, writes: bool = True) -> None:
        self._call, self._progress, self._of_data, self._writes = call, progress, of_data, writes
        self._out = Kept(call.folder, "result.csv")
        own, before = call.flags.get("out"), _stamps(call)
        outcome = call.run(progress, **({"out": own or self._out} if writes else {}))
        self.summary: Json = outcome.summary
        """What the command prints with --json."""
        self._text = outcome.text
        if own and writes and not str(own).lower().endswith(NOT_CSV):
            self._out.path.write_bytes(_files.read(Path(call.cwd, str(own))))
        for name, _ in _stamps(call).items() - before.items():  # The caller's files are written only once.
            call.flags.pop(name, None)
        self._stamps = _stamps(call)
        if outcome.shortfall:
            raise self._partial(outcome.shortfall)

    def _partial(self, message: str) -> PartialError:
        error = PartialError(message)
        error.result = self
        error.add_note("The result of the other series is this exception's attribute 'result'.")
        return error

    def __getstate__(self) -> dict[str, object]:
        """Leaves out a function that watches progress, which may be one that cannot be pickled."""
        return {**vars(self), "_progress": None if callable(self._progress) else self._progress}

    @cached_property
    def frame(self) -> Frame:
        """The result CSV, as the kind of table that was given."""
        if not self._writes:
            raise GpxError(f"gpx {self._call.command} wrote no table")
        return self._call.frame(self._csv(), self._of_data)

    def _csv(self) -> Path:
        if not self._out.path.exists():  # The caller's `out` has another format.
            if _stamps(self._call) != self._stamps:
                raise GpxError(CHANGED)
            self._call.run(self._progress, out=self._out)
        return self._out.path

    @property
    def scores(self) -> Mapping[str, Mapping[str, float | None]]:
        """How the result compares with the measurements: by output or, for a backtest, by method."""
        scored = self.summary.get("outputs") or self.summary.get("backtest") or {}
        return {name: scores for name, scores in scored.items() if isinstance(scores, dict)}

    @property
    def verdict(self) -> Verdict | None:
        return Verdict.of(self.summary["verdict"]) if "verdict" in self.summary else None

    @cached_property
    def trajectories(self) -> Floats:
        """The latent trajectories: steps × trajectories × outputs, with NaN where one has diverged."""
        return np.asarray(np.load(self._made("trajectories", ".npy")))

    def table(self, flag: str) -> Frame:
        """Returns the CSV that a flag writes, such as "components"."""
        return self._call.frame(self._made(flag, ".csv"), of_data=False)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Picture | None:
        """Returns the command's plot, or writes it as PNG, SVG or PDF."""
        if path is None:
            return Picture(self._made("plot", ".png").read_bytes())
        _files.write(path, self._made("plot", Path(path).suffix).read_bytes(), is_model=False)
        return None

    def _made(self, flag: str, suffix: str) -> Path:
        path, again = (self._call.folder.path / name for name in (flag + suffix, "again.csv"))
        if not path.exists():
            first = self._csv() if self._writes else None
            self._call.run(self._progress, **{"out": first and again, flag: path})
            if first and flag != "out" and self._call.texts(again) != self._call.texts(first):
                path.unlink()
                raise GpxError(CHANGED)
        return path

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        show = getattr(self.frame, "_repr_html_", str) if self._writes else str
        return preformatted(repr(self)) + (show() or "")


def _stamps(call: Call) -> dict[str, tuple[int, int]]:
    """Returns, for each argument and keyword that names a file of the caller's, what changes when that does."""
    given = {**{str(i): path for i, path in enumerate(call.paths)}, **call.flags}
    paths = {name: os.path.join(call.cwd, v) for name, v in given.items() if isinstance(v, str | os.PathLike)}
    stats = {name: os.stat(path) for name, path in paths.items() if FOLDER_PREFIX not in path and os.path.isfile(path)}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}
