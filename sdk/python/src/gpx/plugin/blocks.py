"""The kernel's side of a slot: answering one caller's requests for blocks and gradients."""

import contextlib
import os
import socket
import sys
from collections.abc import Callable, Iterator

import numpy as np

from gpx.plugin.failure import Relayed, failure_of
from gpx.plugin.kernel import Covariance, Kernel
from gpx.plugin.mean import Mean
from gpx.plugin.slot import Evaluation, Operation, Pullback, Slot
from gpx.plugin.wire import Array
from gpx.v2.call_pb2 import Failure
from gpx.v2.kernel_pb2 import OpenRequest

# The most elements that a formula gets at once, so that its temporary arrays stay in cache.
TILE = 16_000


def answer(connection: socket.socket, find: Callable[[str], Kernel | Mean]) -> None:
    """Returns when the caller hangs up."""
    with connection, contextlib.suppress(ConnectionError), contextlib.closing(Slot.accept(connection)) as slot:
        handler, pinned = _Handler(find), -1
        while True:
            cpu, _ = slot.wait()
            if sys.platform == "linux" and cpu not in (-1, pinned):
                # On its caller's CPU, this thread finds the points in cache and leaves the block there.
                with contextlib.suppress(OSError):
                    os.sched_setaffinity(0, {pinned := cpu})
            failure = b""
            try:
                handler.handle(slot)
            except BaseException as error:
                failure = failure_of(error).SerializeToString()
            slot.ring(failure)


class _Handler:
    request: OpenRequest
    kernel: Kernel | Mean
    covariance: Covariance
    parameters: Array  # of a mean function, whose values are the diagonal

    def __init__(self, find: Callable[[str], Kernel | Mean]) -> None:
        self.find = find

    def handle(self, slot: Slot) -> None:
        match slot.header()[0]:
            case Operation.EVALUATE if isinstance(self.kernel, Mean):
                e = slot.evaluation()
                e.diagonal[:] = self.kernel.values(e.x, self.parameters, self.request.options)
            case Operation.EVALUATE:
                evaluate(self.covariance, slot.evaluation())
            case Operation.PULLBACK:
                pull_back(self.covariance, slot.pullback())
            case Operation.BIND if isinstance(self.kernel, Mean):
                self.parameters = slot.parameters().copy()
            case Operation.BIND if isinstance(self.kernel, Kernel):
                options = self.kernel.keywords(self.request.options)
                self.covariance = self.kernel.covariance(
                    self.kernel, options, self.request.dim, slot.parameters().copy()
                )
            case Operation.OPEN:
                self.request = OpenRequest.FromString(bytes(slot.payload()))
                self.kernel = self.find(self.request.component)
            case other:
                raise Relayed(Failure.CODE_UNSUPPORTED, f"unknown request {other}; upgrade the Python package")


def _tiles(rows: int, cols: int) -> Iterator[slice]:
    step = max(TILE // max(cols, 1), 1)
    return (slice(at, at + step) for at in range(0, rows if cols else 0, step))


def evaluate(c: Covariance, e: Evaluation) -> None:
    e.x.flags.writeable = e.z.flags.writeable = False
    for rows in _tiles(*e.block.shape):
        np.multiply(c.block(e.x[rows], e.z), c.variance, out=e.block[rows])
    if len(e.diagonal):
        np.multiply(c.shape(e.x, e.x), c.variance, out=e.diagonal)
    if len(e.own):
        np.multiply(c.shape(np.repeat(e.x, e.counts.astype(int), axis=0), e.own), c.variance, out=e.own_values)


def pull_back(c: Covariance, p: Pullback) -> None:
    p.by_parameters[:], p.by_z[:] = 0, 0
    for rows in _tiles(*p.weights.shape):
        p.by_parameters[:] += c.pullback(p.x[rows], p.z, p.weights[rows], p.by_z)
    if len(p.diagonal_weights):
        p.by_parameters[:] += c.by_parameters(p.diagonal_weights, lambda moved: moved.shape(p.x, p.x))
