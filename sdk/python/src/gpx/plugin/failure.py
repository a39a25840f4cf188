"""Exceptions in the form in which they cross to the host."""

import traceback
from pathlib import Path

from gpx.v2.call_pb2 import Failure

LONGEST_MESSAGE = 8000  # characters, which fit in the smallest slot


class Refusal(Exception):
    """Raise this where a component cannot do a job. The user sees the message, with no traceback."""


class Relayed(Exception):
    """A failure that has its code already, such as that of a kernel in another process."""

    def __init__(self, code: Failure.Code, message: str, kernel: str = "") -> None:
        super().__init__(message)
        self.failure = Failure(code=code, message=message, kernel=kernel)


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, Relayed):
        return error.failure
    if isinstance(error, Refusal):
        return Failure(code=Failure.CODE_REFUSED, message=_clipped(str(error)))
    report = traceback.TracebackException.from_exception(error)
    authors = [frame for frame in report.stack if Path(frame.filename).parent != Path(__file__).parent]
    report.stack[:] = authors or report.stack
    return Failure(code=Failure.CODE_BROKEN, message=_clipped("".join(report.format()).rstrip()))


def _clipped(text: str) -> str:
    return text[-LONGEST_MESSAGE:].encode(errors="replace").decode()
