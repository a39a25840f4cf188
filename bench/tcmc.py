"""Times TCMC in NumPy on a model with the kernel linear + matern52: python tcmc.py PROBLEM.json

It is gpx's algorithm, vectorised over the trajectories. They share the triangular product, and each keeps
its own points in arrays that are padded with zeros. Prints the seconds and the mean count of points, as JSON.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from peers import RNG, best_seconds
from scipy.linalg.blas import dtrmm

ROOM = 256  # retained points in a trajectory


@dataclass
class Problem:
    """A posterior and a record, in scaled units."""

    slope_variance: float
    variance: float
    lengthscales: np.ndarray
    jitter: float
    inducing: np.ndarray
    mean: np.ndarray
    root: np.ndarray
    columns: np.ndarray  # of each regressor: 0 is the input, and 1 the output
    lags: np.ndarray
    record: np.ndarray
    trajectories: int

    def kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The covariances of the rows of a and b, which may be stacks of matrices."""
        u, v = a / self.lengthscales, b / self.lengthscales
        squares = (u * u).sum(-1)[..., None] + (v * v).sum(-1)[..., None, :] - 2 * u @ v.mT
        r = np.sqrt(5 * np.maximum(squares, 0))
        return self.slope_variance * a @ b.mT + self.variance * (1 + r + r * r / 3) * np.exp(-r)


def read(path: str) -> Problem:
    p = json.loads(Path(path).read_text())
    inducing, root, record = (
        np.reshape(p[key]["Data"], (p[key]["Rows"], -1)) for key in ("Inducing", "Root", "Record")
    )
    columns, lags = (np.array([r[key] for r in p["Layout"]["regressors"]]) for key in ("column", "lag"))
    slope_variance, variance, *lengthscales = p["Params"]
    return Problem(
        slope_variance, variance, np.array(lengthscales), p["Jitter"], inducing, np.array(p["Mean"]), root,
        columns, lags, record, p["Trajectories"],
    )  # fmt: skip


def simulate(p: Problem) -> float:
    """Runs all trajectories, and returns how many points they retain on average."""
    n, (m, dim) = p.trajectories, p.inducing.shape
    gram = p.kernel(p.inducing, p.inducing) + p.jitter * np.eye(m)
    whiten = np.asfortranarray(np.linalg.inv(np.linalg.cholesky(gram)))
    v = p.mean + RNG.normal(size=(n, m)) @ p.root.T
    paths, counts = np.repeat(p.record[None], n, 0), np.zeros(n, int)
    # X_p, A_p, the inverse of L_p, and the innovations e.
    points, rows, inverse, innovations = (np.zeros((n, ROOM, *tail)) for tail in ([dim], [m], [ROOM], []))
    for t in range(p.lags.max(), len(p.record)):
        z, used = paths[:, t - p.lags, p.columns], counts.max()
        a = dtrmm(1.0, whiten, p.kernel(z, p.inducing).T, lower=1, overwrite_b=1).T
        residual = p.kernel(points[:, :used], z[:, None]) - rows[:, :used] @ a[:, :, None]
        b = (inverse[:, :used, :used] @ residual)[:, :, 0]
        prior = p.slope_variance * np.vecdot(z, z) + p.variance
        variance = np.maximum(prior - np.vecdot(a, a) - np.vecdot(b, b), 0)
        keep, normal = variance > p.jitter, RNG.normal(size=n)
        pivot = np.sqrt(variance + keep * p.jitter)
        paths[:, t, 1] = np.vecdot(a, v) + np.vecdot(b, innovations[:, :used]) + pivot * normal
        if (i := np.flatnonzero(keep)).size:
            new = counts[i]
            inverse[i, new, :used] = -(b[i, None] @ inverse[i, :used, :used])[:, 0] / pivot[i, None]
            inverse[i, new, new], points[i, new], rows[i, new], innovations[i, new] = (
                1 / pivot[i],
                z[i],
                a[i],
                normal[i],
            )
            counts[i] += 1
    return float(counts.mean())


if __name__ == "__main__":
    problem = read(sys.argv[1])
    print(json.dumps({"retained": simulate(problem), "seconds": best_seconds(lambda: simulate(problem), 2)}))
