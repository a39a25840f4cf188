"""The reply to a forecast from a model's own process."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from gpx._column import Column, Floats, guessed
from gpx._errors import GpxError
from gpx._program import Json
from gpx._result import Verdict, preformatted
from gpx._tables import Frame, Table


class Reply:
    """A forecast by `Model.forecast`."""

    def __init__(self, summary: Json, table: Table, planned: bool) -> None:
        self.summary = summary
        """The reply of `gpx serve`."""
        self._table, self._planned = table, planned

    @cached_property
    def frame(self) -> Frame:
        """The columns of the result CSV, as the kind of table that was given, with the plan's index."""
        if "outputs" not in self.summary:
            raise GpxError("this reply has no forecast; ask for one with a plan or a horizon")
        columns: dict[str, Floats] = {}
        for name, output in self.summary["outputs"].items():
            for key, values in output.items():
                if key not in ("bands", "jacobian", "trajectories"):
                    columns[f"{name}_{key}"] = np.array(values, float)
            for band in output.get("bands", ()):
                for key in "lower", "upper":
                    columns[f"{name}_{key}_{band['level']:.6g}"] = np.array(band[key], float)
        for limit in self.summary.get("limits", ()):
            columns[f"P({limit['limit']})"] = np.array(limit["per_step"], float)
        if "beyond_range" in self.summary:
            columns["beyond_range"] = np.array(self.summary["beyond_range"], float)
        numbers = {name: Column(values) for name, values in columns.items()}
        return self._table.build(self._times() | numbers, slice(None) if self._planned else None)

    def _times(self) -> dict[str, Column]:
        if not (time := self.summary.get("time")):
            return {}
        own = self._table.source(time["name"])
        if own is None and guessed(time["values"][:1]).is_time:
            own = self._table.clock
        if own is not None:
            return {own: self._table.columns[own].read(time["values"])}
        return {time["name"]: guessed(time["values"])}

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.summary["verdict"])

    @property
    def surprise(self) -> Mapping[str, Floats]:
        """From a stream: by output, the error with which each new row was foretold, in standard deviations."""
        return {name: np.array(values, float) for name, values in self.summary.get("surprise", {}).items()}

    @property
    def limits(self) -> Mapping[str, float]:
        """For each limit, the probability of a crossing at any step."""
        return {limit["limit"]: float(limit["any_step"]["estimate"]) for limit in self.summary.get("limits", ())}

    @property
    def trajectories(self) -> Floats:
        """With trajectories=True: steps × trajectories × outputs."""
        return np.array(list(self._each("trajectories").values()), float).T

    @property
    def jacobian(self) -> Mapping[str, Mapping[str, Floats]]:
        """With jacobian=True: by output and input, the derivative of the mean at step i by the plan at step j."""
        return {
            output: {name: np.array(rows, float) for name, rows in by_input.items()}
            for output, by_input in self._each("jacobian").items()
        }

    def _each(self, key: str) -> Json:
        try:
            return {name: output[key] for name, output in self.summary["outputs"].items()}
        except KeyError:
            raise GpxError(f"this forecast has no {key}; ask for it with {key}=True") from None

    def __repr__(self) -> str:
        return f"{self.verdict}\n{self.frame}" if "outputs" in self.summary else f"surprise: {self.surprise}"

    def _repr_html_(self) -> str:
        if "outputs" not in self.summary:
            return preformatted(repr(self))
        return preformatted(str(self.verdict)) + getattr(self.frame, "_repr_html_", str)()
