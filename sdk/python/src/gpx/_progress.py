"""Showing how far a long job has come."""

import sys
import time
from dataclasses import dataclass

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.2
WIDTH = 30


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int


def is_watched() -> bool:
    """Reports whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Bar:
    """One line of standard error, which a short job never shows."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._next, self._shown = self._start + QUIET_SECONDS, ""

    def __call__(self, p: Progress) -> None:
        if (now := time.monotonic()) < self._next or p.total <= 0:
            return
        self._next, share = now + REDRAW_SECONDS, min(p.done / p.total, 1)
        self._draw(f"{p.stage} [{'=' * round(WIDTH * share):{WIDTH}}] {share:4.0%} {now - self._start:.0f}s")

    def close(self) -> None:
        if self._shown:
            self._draw("")

    def _draw(self, line: str) -> None:
        print("\r" + line.ljust(len(self._shown)), end="" if line else "\r", file=sys.stderr, flush=True)
        self._shown = line
