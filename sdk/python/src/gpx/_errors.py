"""The exceptions of the package."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpx._model import Model
    from gpx._result import Result


class GpxError(Exception):
    """A job failed. The message is that of gpx."""

    model: "Model | None" = None
    """The model of a fit that ended well, and then failed in a check or a report."""

    rows: int = 0
    """Those that a stream holds after the failed call."""


class UsageError(GpxError, ValueError):
    """A call was wrong, such as by an unknown keyword."""


class PartialError(GpxError):
    """Some series failed, and the others were forecast."""

    result: "Result"
    """That of the others. Its `summary["failed"]` lists each failure."""
