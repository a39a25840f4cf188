"""Correlated Monte Carlo, of which a variant is just its retention rule.

Each trajectory draws the inducing values once. At every step it draws the latent value given those and
the values that it has retained, and a rule says whether to retain the new one as well. Retaining none
is PIMC, and retaining all is FCMC.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import qr_delete
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dtrtri

from gpx.plugin.component import Option, OptionValue
from gpx.plugin.failure import Refusal
from gpx.plugin.rollout import Group, Sampler, Simulator, Step
from gpx.plugin.wire import Array
from gpx.v2.component_pb2 import Info


@dataclass(frozen=True)
class Decision:
    keep: bool
    forget: int | None = None


SKIP = Decision(keep=False)
"""The value is fed back and forgotten."""
KEEP = Decision(keep=True)
"""The rest of the run is conditioned on the value."""


def replace(i: int | np.integer) -> Decision:
    """Keeps the value, and forgets retained point i."""
    return Decision(keep=True, forget=int(i))


class Retained:
    """The points that one trajectory has retained in a run, oldest first. A rule only reads them."""

    def __init__(self, dim: int, inducing: int, jitter: float) -> None:
        self.points = np.empty((0, dim))  # X: the scaled regressors
        self.values: list[float] = []  # as drawn
        self.steps: list[int] = []
        self.variances: list[float] = []  # conditional, when each was retained
        # The values are A·v + L·e, where L·Lᵀ = K(X, X) − A·Aᵀ + jitter·I.
        self._a, self._l, self._e = np.empty((0, inducing)), np.empty((0, 0)), np.empty(0)
        self._jitter = jitter

    def __len__(self) -> int:
        return len(self.steps)

    def leave_one_out(self) -> Array:
        """Returns each point's variance now, given all the others. It costs O(p³) for p points."""
        inverse = dtrtri(self._l, lower=True)[0] if self else self._l
        # Rasmussen and Williams (2006), equation 5.12
        return np.asarray(np.maximum(1 / (inverse * inverse).sum(0) - self._jitter, 0))

    def _condition(self, a: Array, k: Array, variance: float) -> tuple[Array, float, float]:
        """Returns b = L⁻¹(k − A·a), the shift b·e of the mean, and the variance that is left."""
        if not self:
            return k, 0.0, variance
        b = dtrsv(self._l.T, k - self._a @ a, trans=True)
        if (explained := float(b @ b)) > variance:
            # Only rounding makes b this long. Left so in the factor, the excess would grow with each row.
            b, explained = b * math.sqrt(variance / explained), variance
        return b, float(b @ self._e), variance - explained

    def _add(self, c: "Candidate", a: Array, b: Array, pivot: float, normal: float) -> None:
        factor = np.zeros((len(self) + 1,) * 2)
        factor[:-1, :-1], factor[-1, :-1], factor[-1, -1] = self._l, b, pivot
        self._a, self._l, self._e = np.vstack([self._a, a]), factor, np.append(self._e, normal)
        self.points = np.vstack([self.points, c.point])
        self.values.append(c.mean + pivot * normal)
        self.steps.append(c.step)
        self.variances.append(c.variance)

    def _remove(self, i: int) -> None:
        """Without row i, L is Rᵀ·Qᵀ, so the other values stay as they were if e becomes Qᵀe."""
        q, r = qr_delete(np.eye(len(self)), self._l.T, i, which="col")
        self._l, self._e = np.ascontiguousarray(r[:-1].T), (self._e @ q)[:-1]
        self._a, self.points = np.delete(self._a, i, axis=0), np.delete(self.points, i, axis=0)
        del self.values[i], self.steps[i], self.variances[i]


@dataclass(slots=True)
class Candidate:
    """One step of one trajectory and output."""

    step: int  # from the start of the run
    output: int  # or the curve of a model with hidden states
    point: Array  # the scaled regressors
    mean: float  # of the scaled latent value, given the inducing and the retained values
    variance: float
    jitter: float  # the model's: about the variance that is left at a retained point
    retained: Retained


class Retention(Simulator):
    """The simulator that follows `rule(candidate)`, whose answer must depend on the candidate alone."""

    def __init__(
        self,
        name: str,
        rule: Callable[..., Decision],
        *,
        version: str = Simulator.version,
        help: str = "",
        options: Sequence[Option] = (),
    ) -> None:
        def start(group: Group, /, **chosen: OptionValue) -> Sampler:
            return _Sampler(group, partial(rule, **chosen))

        super().__init__(name, start, version=version, help=help, options=options)
        self.rule = rule

    def describe(self) -> Info:
        return self.info(self.rule, super().describe().offers)


class _Sampler:
    def __init__(self, group: Group, rule: Callable[[Candidate], Decision]) -> None:
        self.group, self.process, self.rule = group, group.process, rule
        inducing, dim = self.process.inducing.shape
        self.sets = [Retained(dim, inducing, self.process.jitter) for _ in group.trajectories]

    def __call__(self, step: Step) -> Array:
        """Draws from N(a·v + b·e, k(x, x) − a·a − b·b)."""
        process, values = self.process, np.zeros(len(self.sets))
        k = process.kernel(step.points, process.inducing, [retained.points for retained in self.sets])
        a = process.whiten(k.block)
        means = (a * self.group.v).sum(1).tolist()
        variances = np.maximum(k.diagonal - (a * a).sum(1), 0).tolist()
        for lane in np.flatnonzero(step.alive).tolist():
            retained = self.sets[lane]
            b, shift, variance = retained._condition(a[lane], k.own[lane], variances[lane])
            c = Candidate(
                step.index, process.index, step.points[lane], means[lane] + shift, variance, process.jitter, retained
            )
            values[lane] = self.draw(c, a[lane], b, step.normals[lane])
        self.account()
        return values

    def draw(self, c: Candidate, a: Array, b: Array, normal: float) -> float:
        decision = self.rule(c)
        if not isinstance(decision, Decision):
            raise TypeError(f"the retention rule must return KEEP, SKIP or replace(i), not {decision!r}")
        if decision.forget is not None and not 0 <= decision.forget < len(c.retained):
            raise IndexError(
                f"at step {c.step} the retention rule replaces point {decision.forget} of {len(c.retained)}"
            )
        # A value with no variance and no jitter is already implied by the set.
        if not decision.keep or c.variance + c.jitter == 0:
            return c.mean + math.sqrt(c.variance) * normal
        c.retained._add(c, a, b, math.sqrt(c.variance + c.jitter), normal)
        if decision.forget is not None:
            c.retained._remove(decision.forget)
        return c.retained.values[-1]

    def account(self) -> None:
        counts = np.array([len(retained) for retained in self.sets])
        self.group.count("retained", counts)
        if 0 < self.group.memory < 8 * counts @ (counts + len(self.process.inducing)):
            raise Refusal(
                f"{counts.max()} retained points a trajectory outgrow the job's memory; retain fewer, or raise --memory"
            )
