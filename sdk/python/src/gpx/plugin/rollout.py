"""Running a model forward, so that a simulator need only say how one step is drawn.

This owns seeds, regressors, feedback, divergence, emission and progress.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular

from gpx.plugin.component import Component
from gpx.plugin.evaluator import Evaluator
from gpx.plugin.failure import Refusal
from gpx.plugin.keys import Keys
from gpx.plugin.recursion import CEILING, Lags, Recursion, States
from gpx.plugin.wire import Array, decode, encode
from gpx.v2 import simulator_pb2 as pb
from gpx.v2.approximation_pb2 import Posterior
from gpx.v2.call_pb2 import Progress
from gpx.v2.component_pb2 import Info

# Trajectory i always runs in lane i mod LANES of a full group. Matrix products then have one shape,
# and give it the same bits whichever others were asked for.
LANES = 50
BLOCK_STEPS = 64

# Keys under the seed. Those of a step begin with a segment's index, which is never negative.
NOISE_KEY, PROCESS_KEY, WIRING_KEY = -1, -2, -3


class Process:
    """The posterior of one output, or of one curve of a model with hidden states, on scaled data.

    With a = whiten(k(x, inducing)) and v ~ N(mean, root·rootᵀ), the latent value at x is
    N(a·v, k(x, x) − a·a).
    """

    def __init__(self, index: int, posterior: Posterior, kernel: Evaluator) -> None:
        self.index, self.kernel, self.jitter = index, kernel, posterior.jitter
        self.inducing, self.mean, self.root = (
            decode(posterior.inducing),
            np.array(posterior.mean),
            decode(posterior.root),
        )
        identity = np.eye(len(self.inducing))
        try:
            factor = np.linalg.cholesky(kernel(self.inducing, self.inducing).block + self.jitter * identity)
        except np.linalg.LinAlgError as error:
            raise Refusal(f"the covariance of the inducing inputs, with jitter {self.jitter:g}: {error}") from None
        self._inverse: Array = solve_triangular(factor, identity, lower=True)

    def whiten(self, block: Array) -> Array:
        """Returns L⁻¹k for each row k, where L·Lᵀ = K(inducing, inducing) + jitter·I."""
        return block @ self._inverse.T


class Group:
    """Some trajectories of one process, side by side in lanes."""

    def __init__(self, process: Process, trajectories: range, keys: Keys, memory: int) -> None:
        self.process, self.trajectories = process, trajectories
        self.memory = memory  # bytes that a sampler may hold, or 0 for no limit
        self.counters: dict[str, Array] = {}
        self._keys = keys.at(PROCESS_KEY, process.index)

    def normals(self, stream: int, count: int) -> Array:
        """Returns lanes × count standard normals, the same in all runs. `v` takes stream 0."""
        return self._keys.at(stream, np.array(self.trajectories)[:, None], np.arange(count)).normal()

    @cached_property
    def v(self) -> Array:
        """Each trajectory's draw of the whitened inducing values: lanes × inducing."""
        return self.process.mean + self.normals(0, len(self.process.mean)) @ self.process.root.T

    def count(self, name: str, values: np.typing.ArrayLike) -> None:
        """Reports a figure for each lane. The summary shows the largest that each trajectory had."""
        self.counters[name] = np.maximum(self.counters.get(name, -np.inf), values)


@dataclass(frozen=True)
class Step:
    index: int  # from the start of the run
    points: Array  # lanes × dim; zeros in a lane that is not alive
    alive: NDArray[np.bool_]  # the value of any other lane is ignored
    normals: Array  # a standard normal draw for each lane


Sampler = Callable[[Step], Array]
"""Returns each lane's latent value, computed from that lane alone."""


@dataclass(eq=False)
class Simulator(Component):
    """A Monte Carlo simulator. At the start of each run, `start(group)` returns the group's `Sampler`."""

    kind = "simulator"

    start: Callable[..., Sampler]

    def describe(self) -> Info:
        return self.info(self.start, ["wired"])

    def simulate(self, request: pb.SimulateRequest) -> Iterator[pb.SimulateResponse]:
        start = partial(self.start, **self.keywords(request.job.options))
        with contextlib.ExitStack() as closing:
            processes = [
                Process(index, posterior, Evaluator(request.kernel, posterior.params, closing))
                for index, posterior in enumerate(request.posteriors)
            ]
            yield from _Job(request, processes, start).responses()


class _Job:
    def __init__(
        self, request: pb.SimulateRequest, processes: list[Process], start: Callable[[Group], Sampler]
    ) -> None:
        self.request, self.processes, self.start = request, processes, start
        self.keys = Keys.of(request.job.seed)
        self.segments = [decode(segment) for segment in request.segments]
        self.bounds = np.minimum(request.bounds or [CEILING], CEILING)

    def responses(self) -> Iterator[pb.SimulateResponse]:
        first, count = self.request.first, self.request.count
        progress = Progress(stage="simulating", total=count * sum(run.steps - run.skip for run in self.request.runs))
        counters: dict[str, Array] = {}
        for base in range(first - first % LANES, first + count, LANES):
            trajectories = range(base, base + LANES)
            wanted = slice(max(first - base, 0), min(first + count - base, LANES))
            memory = self.request.job.memory // max(len(self.processes), 1)
            groups = [Group(process, trajectories, self.keys, memory) for process in self.processes]
            steps, position = self.reported(groups, trajectories, wanted), 0
            while batch := list(itertools.islice(steps, BLOCK_STEPS)):
                for output, values in enumerate(np.array(batch)[:, wanted].T):
                    block = pb.Block(
                        output=output, trajectory=base + wanted.start, position=position, values=encode(values)
                    )
                    yield pb.SimulateResponse(block=block)
                position += len(batch)
                progress.done += len(batch) * len(trajectories[wanted])
                yield pb.SimulateResponse(progress=progress)
            for name, values in (counter for group in groups for counter in group.counters.items()):
                most = counters.setdefault(name, np.zeros(count))[base + wanted.start - first :][: len(values[wanted])]
                np.maximum(most, values[wanted], out=most)
        yield pb.SimulateResponse(
            counters=[pb.Counter(name=name, values=values.tolist()) for name, values in counters.items()]
        )

    def reported(self, groups: list[Group], trajectories: range, wanted: slice) -> Iterator[Array]:
        """Yields lanes × outputs for each reported step of each run."""
        request, lanes = self.request, np.array(trajectories)[:, None]
        recursion: Recursion = (
            States(request, trajectories, self.keys.at(WIRING_KEY))
            if request.HasField("wiring")
            else Lags(request, LANES)
        )
        for number, run in enumerate(request.runs):
            segment, alive = self.segments[run.segment], np.zeros(LANES, bool)
            alive[wanted] = True
            recursion.restart(number, segment[: run.start])
            samplers, run_keys = [self.start(group) for group in groups], self.keys.at(run.segment, run.start)
            drawn, noise = np.zeros((LANES, len(groups))), np.zeros((LANES, request.layout.outputs))
            for step in range(run.steps):
                keys = run_keys.at(step)
                normals = keys.at(lanes, np.arange(len(groups))).normal()
                if request.noisy:
                    noise = keys.at(NOISE_KEY, lanes, np.arange(request.layout.outputs)).normal()
                with np.errstate(all="ignore"):  # Lanes that have diverged go on to overflow.
                    points = [np.where(alive[:, None], p, 0) for p in recursion.points(segment, run.start + step)]
                for i, sampler in enumerate(samplers):
                    drawn[:, i] = sampler(Step(step, points[i], alive, normals[:, i]))
                with np.errstate(all="ignore"):
                    values = recursion.advance(drawn, noise)
                alive = alive & (np.abs(values) <= self.bounds).all(axis=1)
                if step >= run.skip:
                    yield np.where(alive[:, None], values, np.inf)
