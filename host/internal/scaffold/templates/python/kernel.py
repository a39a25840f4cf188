#!/usr/bin/env python3
"""A gpx plugin that serves the kernel {{name}}."""

from gpx import plugin


def profile(r: plugin.Array, beta: float) -> plugin.Array:
    """generalised Cauchy: variance·(1 + r²)^−beta"""
    return (1 + r * r) ** -beta


# A Radial kernel is variance·profile(r), where r is the distance in lengthscales. Use plugin.Periodic
# for a periodic kernel, and plugin.Pairwise for any other function of two points.
component = plugin.Radial(
    "{{name}}",
    profile,
    parameters=[plugin.Parameter("beta", 1, "how fast the correlation dies away", min=0.01, max=100)],
)

if __name__ == "__main__":
    plugin.serve(component)
