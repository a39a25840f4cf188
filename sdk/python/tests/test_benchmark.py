"""A suite runs through gpx.run."""

from pathlib import Path

from support import tank

import gpx

SUITE = """
data:
  tank:
    fit: {data: log.csv, inputs: valve, outputs: level, rows: ":150", na: 1, nb: 1, approximation: vfe, inducing: 8}
    simulate: {rows: "150:", init: 5}
"""


def test_a_benchmark_gives_its_table():
    tank(200, seed=0).to_csv("log.csv", index=False)
    Path("suite.yaml").write_text(SUITE)
    result = gpx.run("benchmark", "suite.yaml", only=["tank"], seeds=2)
    table = result.table("out")
    assert list(table["method"]) == ["automatic", "mean", "linear"]
    rows = result.summary["groups"][0]["data"][0]["rows"]
    assert list(table["error"]) == [row["figures"]["error"]["median"] for row in rows]
