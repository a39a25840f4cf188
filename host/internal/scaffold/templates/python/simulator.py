#!/usr/bin/env python3
"""A gpx plugin that serves the simulator {{name}}."""

from gpx import plugin


def rule(candidate: plugin.Candidate, threshold: float) -> plugin.Decision:
    """correlated Monte Carlo that retains the uncertain values"""
    return plugin.KEEP if candidate.variance > threshold else plugin.SKIP


# At each step of each trajectory the rule answers SKIP, KEEP or replace(i), from the candidate alone.
# Use plugin.Simulator to draw a step in your own way.
component = plugin.Retention(
    "{{name}}",
    rule,
    options=[plugin.Option("threshold", 1e-3, "retain a value whose conditional variance exceeds this", min=0)],
)

if __name__ == "__main__":
    plugin.serve(component)
