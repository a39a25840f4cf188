"""Times a batched PIMC step in PyTorch on a GPU, in float64, at the Silverbox sizes.

The steps are replayed from a CUDA graph, as written and after torch.compile has fused them.
"""

import time
from collections.abc import Callable, Iterator

import torch

INDUCING, LAGS, GRAPH_STEPS = 300, 5, 100

ON_GPU = {"device": "cuda", "dtype": torch.float64}

Step = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def linear_plus_matern52(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    dot = a @ b.T
    r = torch.sqrt(0.05 * ((a * a).sum(1, keepdim=True) + (b * b).sum(1) - 2 * dot).clamp_min(0))
    return 0.01 * dot + (1 + r + r * r / 3) * torch.exp(-r)


def pimc_step(samples: int) -> Step:
    """Returns the function from the lagged outputs and inputs to the next lagged outputs."""
    inducing = torch.randn(INDUCING, 2 * LAGS, **ON_GPU)
    gram = linear_plus_matern52(inducing, inducing) + 1e-6 * torch.eye(INDUCING, **ON_GPU)
    whiten = torch.linalg.inv(torch.linalg.cholesky(gram)).T.contiguous()
    weights = 0.1 * torch.randn(samples, INDUCING, **ON_GPU)

    def step(outputs: torch.Tensor, inputs: torch.Tensor) -> torch.Tensor:
        z = torch.cat([inputs.expand(samples, LAGS), outputs], 1)
        a = linear_plus_matern52(z, inducing) @ whiten
        variance = 0.01 * (z * z).sum(1) + 1 - (a * a).sum(1)
        y = (a * weights).sum(1) + variance.clamp_min(0).sqrt() * torch.randn_like(variance)
        return torch.cat([outputs[:, 1:], y[:, None]], 1)

    return step


def microseconds_per_step(step: Step, samples: int) -> float:
    """Returns the best of several replays of a graph."""
    inputs, start = torch.randn(GRAPH_STEPS, LAGS, **ON_GPU), torch.zeros(samples, LAGS, **ON_GPU)
    for _ in range(3):  # Compilation and cuBLAS's set-up cannot be captured.
        step(start, inputs[0])
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = start
        for row in inputs:
            outputs = step(outputs, row)
    times = []
    for _ in range(10):
        began = time.perf_counter()
        graph.replay()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - began)
    if not outputs.isfinite().all():
        raise RuntimeError("the trajectories diverged")
    return 1e6 * min(times) / GRAPH_STEPS


def timings(samples: int) -> Iterator[tuple[str, float]]:
    """Yields the microseconds of a step, by the way in which it was run."""
    torch.manual_seed(0)
    plain = pimc_step(samples)
    yield "a CUDA graph", microseconds_per_step(plain, samples)
    yield "torch.compile and a CUDA graph", microseconds_per_step(torch.compile(plain, fullgraph=True), samples)
