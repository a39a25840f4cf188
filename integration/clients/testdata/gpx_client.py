"""A client for `gpx serve`, with the standard library only.

    with Model("tank.gpx", "--samples", "500") as model:
        reply = model.forecast(past={"valve": [0.2, 0.2], "level": [4.1, 4.2]},
                               plan={"valve": [0.5] * 10}, limit=["level>9"])
        print(reply["outputs"]["level"]["upper"], reply["limits"][0]["any_step"]["estimate"])
"""

import json
import math
import os
import subprocess


class GpxError(Exception):
    """A request was refused, or the server has ended."""


class Model:
    """A model file, kept loaded by a server of its own. It is for one thread at a time."""

    def __init__(self, path, *flags, gpx="gpx"):
        self.process = subprocess.Popen([gpx, "serve", *flags, "--", os.fspath(path)],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self._sent = 0
        about = self._ask({"describe": True})["model"]
        self.inputs, self.outputs, self.lag = about["inputs"], about["outputs"], about["lag"]

    def forecast(self, past=None, plan=None, **options):
        """past and plan map columns to numbers, oldest first; NaN or None is a gap.

        options are the other keys of a request, with _ for -.
        """
        keys = {name.replace("_", "-"): value for name, value in options.items()}
        return self._ask({"past": _columns(past), "plan": _columns(plan), **keys})

    def _ask(self, request):
        self._sent += 1
        try:
            self.process.stdin.write(json.dumps({**request, "id": self._sent}, default=lambda v: v.tolist()) + "\n")
            self.process.stdin.flush()
        except BrokenPipeError:
            pass  # The end of its output follows.
        for line in self.process.stdout:
            reply = json.loads(line)
            if reply.pop("id", self._sent) != self._sent:
                continue  # It answers a call that was interrupted.
            if "error" in reply:
                raise GpxError(reply["error"])
            return reply
        raise GpxError(f"gpx serve ended with status {self.process.wait()}; its reason is on standard error")

    def close(self):
        if not self.process.stdout.closed:
            self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def _columns(table):
    if table is None:
        return None
    return {name: [None if v is None or math.isnan(v) else float(v) for v in table[name]] for name in table}
