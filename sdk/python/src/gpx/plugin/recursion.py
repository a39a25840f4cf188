"""What trajectories carry from one step to the next: lagged outputs, or a hidden state.

Trajectories run side by side in lanes, which are the rows of each array.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from gpx.plugin.keys import Keys
from gpx.plugin.wire import Array, decode
from gpx.v2.simulator_pb2 import SimulateRequest

# A trajectory is stopped at this scaled magnitude, before it overflows a kernel.
CEILING = 1e12


class Recursion(Protocol):
    def restart(self, run: int, before: Array) -> None:
        """Begins one of the request's runs, after these rows of its segment."""

    def points(self, segment: Array, row: int) -> list[Array]:
        """Returns the argument of each Gaussian process."""

    def advance(self, drawn: Array, normals: Array) -> Array:
        """Takes lanes × processes, and returns lanes × outputs. These are fed back with √noise·normals."""


class Lags:
    """A GP-NARX model: each output is a Gaussian process, and all read the same regressors."""

    def __init__(self, request: SimulateRequest, lanes: int) -> None:
        self._columns, self._lags = _regressors(request)
        self._inputs = request.layout.inputs
        self._fed = self._columns >= self._inputs
        self._deviation = np.sqrt([posterior.noise for posterior in request.posteriors])
        # A ring of what was fed back, by the segment's row.
        self._past = np.zeros((lanes, self._lags.max(initial=1), request.layout.outputs))
        self._row = 0

    def restart(self, run: int, before: Array) -> None:
        rows = np.arange(len(before))[-self._past.shape[1] :]
        self._past[:, rows % self._past.shape[1]] = before[rows, self._inputs :]

    def points(self, segment: Array, row: int) -> list[Array]:
        lanes, depth, outputs = self._past.shape
        self._row, fed = row, self._fed
        points = np.tile(segment[row - self._lags, self._columns], (lanes, 1))
        points[:, fed] = self._past[:, (row - self._lags[fed]) % depth, self._columns[fed] - self._inputs]
        return [points] * outputs

    def advance(self, drawn: Array, normals: Array) -> Array:
        self._past[:, self._row % self._past.shape[1]] = drawn + self._deviation * normals
        return drawn


class States:
    """A model with hidden states x: w_k = f_k(P_k·v) and [x⁺; y] = M·v + B·w, where v = [x; z; 1]."""

    def __init__(self, request: SimulateRequest, trajectories: Sequence[int], keys: Keys) -> None:
        wiring = request.wiring
        m, spread = decode(wiring.m), decode(wiring.spread)
        self._columns, self._lags = _regressors(request)
        self._starts, self._gain, self._deviation = decode(request.states), decode(wiring.gain), np.sqrt(wiring.noise)
        self._p, self._b = decode(wiring.p).reshape(-1, m.shape[1]), decode(wiring.b).reshape(len(m), wiring.p.rows)
        normals = keys.at(np.array(trajectories)[:, None], np.arange(len(spread))).normal()
        self._m = m + (normals @ spread.reshape(-1, m.size)).reshape(-1, *m.shape)
        self._v = np.ones((len(trajectories), m.shape[1]))

    def restart(self, run: int, before: Array) -> None:
        self._v[:, : len(self._gain)] = self._starts[run]

    def points(self, segment: Array, row: int) -> list[Array]:
        self._v[:, len(self._gain) : -1] = segment[row - self._lags, self._columns]
        return list((self._p @ self._v.T)[:, :, None])

    def advance(self, drawn: Array, normals: Array) -> Array:
        x, y = np.hsplit(np.einsum("lij,lj->li", self._m, self._v) + drawn @ self._b.T, [len(self._gain)])
        y[~(np.abs(x) <= CEILING).all(axis=1)] = np.inf  # A state may run away unseen by the outputs.
        self._v[:, : len(self._gain)] = x + (self._deviation * normals) @ self._gain.T
        return np.asarray(y)


def _regressors(request: SimulateRequest) -> np.typing.NDArray[np.intp]:
    """Returns their columns above their lags."""
    return np.array([(r.column, r.lag) for r in request.layout.regressors], np.intp).reshape(-1, 2).T
