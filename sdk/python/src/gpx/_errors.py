"""The exceptions of the package."""

from typing import Any


class GpxError(Exception):
    """A job failed. The message is that of gpx."""

    model: Any = None
    """The `Model` of a fit that ended well, and then failed in a check or a report."""

    rows: int = 0
    """Those that a stream holds after the failed call."""


class UsageError(GpxError, ValueError):
    """A call was wrong, such as by an unknown keyword."""
