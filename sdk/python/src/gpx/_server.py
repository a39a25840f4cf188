"""A model's own `gpx serve`, which starts when it is first asked."""

import contextlib
import json
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence

import numpy as np

from gpx._errors import GpxError
from gpx._program import Json, Process, failure, start


class Server:
    def __init__(self, arguments: Sequence[str], hide: Callable[[str], str]) -> None:
        """Its errors go through hide."""
        self._arguments, self._hide, self._lock = arguments, hide, threading.Lock()
        self._process: Process | None = None

    def ask(self, request: Json) -> Json:
        line = json.dumps(request, default=_plain, allow_nan=False).encode() + b"\n"
        with self._lock:
            try:
                reply: Json = json.loads(self._exchange(line))
            except BaseException:  # After Ctrl-C, its next line would answer this request.
                self.close()
                raise
        if "error" in reply:
            error = GpxError(self._hide(reply["error"]))
            error.rows = reply.get("rows", 0)
            raise error
        return reply

    def _exchange(self, line: bytes) -> bytes:
        if self._process is None or not self._process.ours or self._process.popen.poll() is not None:
            self._start()
        assert self._process
        popen = self._process.popen
        assert popen.stdin
        assert popen.stdout
        with contextlib.suppress(OSError):  # The pipe is broken, and the end of its output follows.
            popen.stdin.write(line)
            popen.stdin.flush()
        answer = popen.stdout.readline()
        if not answer.endswith(b"\n"):
            status = popen.wait()
            self._log.seek(0)
            raise failure(status, self._hide(self._log.read().decode(errors="replace")))
        return answer

    def _start(self) -> None:
        self.close()
        with contextlib.ExitStack() as closing:
            self._log = closing.enter_context(tempfile.TemporaryFile())
            self._process = start(self._arguments, None, subprocess.PIPE, subprocess.PIPE, self._log)
            closing.callback(self._process.close)
            self._stop = weakref.finalize(self, closing.pop_all().close)

    def close(self) -> None:
        if self._process:
            self._process = None
            self._stop()


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a request cannot hold a {type(value).__name__}")
