"""Forecasts from a model's own process: the tables of a request, and the reply."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from gpx._column import Floats, Values, floats, guessed
from gpx._program import GpxError, Json, UsageError
from gpx._result import Verdict, preformatted
from gpx._tables import Frame, Table, table_of

UNIT = re.compile(r"\s*[\[(].*[\])]\s*$")


def as_table(data: object, key: str, names: Sequence[str]) -> Table:
    if (table := table_of(np.asarray(data) if isinstance(data, list | tuple) else data, names)) is None:
        raise TypeError(f"{key} is a frame, an array or a dict of columns, not {type(data).__name__}")
    return table


def columns_of(table: Table, key: str, names: Sequence[str]) -> dict[str, list[float | None]]:
    """Returns the model's columns, found as in a file: by name, in any letter case, with a unit or without."""
    raw, columns = table.raw(), {}
    for name in names:
        alike = [name] if name in raw else [own for own in raw if UNIT.sub("", own).casefold() == name.casefold()]
        if len(alike) != 1:
            raise UsageError(f"{key} needs one column {name!r}, and has {list(raw)}")
        try:
            values = floats(raw[alike[0]])
        except ValueError as error:
            raise UsageError(f"{key}, column {name!r}: {error}") from None
        columns[name] = values.tolist()
        if not np.isfinite(values).all():
            if np.isinf(values).any():
                raise UsageError(f"{key} row {np.isinf(values).argmax()}, column {name!r}: the value is infinite")
            columns[name] = [None if v != v else v for v in columns[name]]
    return columns


class Reply:
    """A forecast by `Model.forecast`."""

    def __init__(self, summary: Json, table: Table, planned: bool) -> None:
        self.summary = summary
        """The reply of `gpx serve`."""
        self._table, self._planned = table, planned

    @cached_property
    def frame(self) -> Frame:
        """The columns of the result CSV, as the kind of table that was given, with the plan's index."""
        columns: dict[str, Values] = {}
        if time := self.summary.get("time"):
            own = self._table.columns.get(time["name"])
            columns[time["name"]] = own.read(time["values"]) if own else guessed(time["values"])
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
        return self._table.build(columns, slice(None) if self._planned else None)

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.summary["verdict"])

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
        return f"{self.verdict}\n{self.frame}"

    def _repr_html_(self) -> str:
        return preformatted(str(self.verdict)) + getattr(self.frame, "_repr_html_", str)()
