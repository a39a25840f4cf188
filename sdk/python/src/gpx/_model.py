"""Fitted models, and the commands as functions."""

import os
import uuid
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from gpx import _files
from gpx._call import Call, Watcher, flag_arguments, folder_hider
from gpx._errors import GpxError
from gpx._files import Folder, StrPath
from gpx._program import Json
from gpx._reply import Reply
from gpx._request import Shape, as_table
from gpx._result import Result, preformatted
from gpx._server import Server
from gpx._tables import Frame, Table, table_of
from gpx._wording import shown

if TYPE_CHECKING:
    import control

# The flags that say where a model's plugins are, which it needs in every call.
PLUGIN_FLAGS = ("plugin_dir", "pin")


def fit(data: object, *, progress: Watcher = None, **flags: object) -> "Model":
    """Learns a model of a plant from its `inputs` and `outputs`, as `gpx fit` does."""
    return _fit("fit", data, progress, flags)


def fit_series(data: object, *, progress: Watcher = None, **flags: object) -> "Model":
    """Learns a model of the series in `column`, as `gpx qpgp fit` does."""
    return _fit("qpgp fit", data, progress, flags)


def forecast(data: object, *, progress: Watcher = None, **flags: object) -> Result:
    """Fits and forecasts the series in `column`, or one for each `id`, as `gpx forecast` does.

    If only some series fail, the `PartialError` has the result of the others.
    """
    return Result(Call("forecast", [data], flags), progress)


def period(data: object, *, progress: Watcher = None, **flags: object) -> Result:
    """Finds the period of the signal in `column`, or of one for each `id`, as `gpx period` does."""
    return Result(Call("period", [data], _bounded(flags)), progress)


def smooth(data: object, *, progress: Watcher = None, **flags: object) -> Result:
    """Gives the signal in `column` at each row, with its phase and its local period, as `gpx smooth` does."""
    return Result(Call("smooth", [data], _bounded(flags)), progress, of_data=True)


def _bounded(flags: Mapping[str, object]) -> Mapping[str, object]:
    """Takes `between` as a pair too, in which None is no bound."""
    if isinstance(between := flags.get("between"), list | tuple):
        return {**flags, "between": ":".join("" if bound is None else str(bound) for bound in between)}
    return flags


def run(command: str, *arguments: object, progress: Watcher = None, **flags: object) -> Result:
    """Runs any command, such as "compare". `result.table("out")` is the CSV of one that has --out."""
    return Result(Call(command, arguments, flags), progress, writes=False)


def load(path: StrPath, **flags: object) -> "Model":
    """Reads a model file. Flags that every command has, such as `plugin_dir`, go with each of its calls."""
    call = Call("inspect", [path], {})
    content = _files.read(path)
    outcome = call.run(progress=False)
    if "kind" not in outcome.summary:
        raise GpxError(f"{shown(path)} is not a gpx model")
    return Model(content, outcome.summary, outcome.text, None, flags)


def _fit(command: str, data: object, progress: Watcher, flags: Mapping[str, object]) -> "Model":
    call = Call(command, [data], flags)
    path = Path(str(flags.get("out") or call.folder.path / "model.gpx"))
    kept = {name: flags[name] for name in PLUGIN_FLAGS if name in flags}
    try:
        outcome = call.run(progress, out=path)
    except GpxError as error:
        if "out" not in flags and path.exists():  # The fit was done, and only a check of it failed.
            error.model = load(path, **kept)
            error.add_note("The fitted model is this exception's attribute 'model'.")
        raise
    return Model(path.read_bytes(), outcome.summary, outcome.text, call.table.specimen(columns=True), kept)


class Model:
    """A model from `fit`, `fit_series` or `load`. It may be shared between threads, and pickled."""

    def __init__(self, content: bytes, summary: Json, text: str, specimen: Frame, flags: Mapping[str, object]) -> None:
        self.summary = summary
        """What the fit, or `gpx inspect`, prints with --json."""
        if folders := flags.get("plugin_dir"):  # They stay the same if the working folder changes.
            several = folders if isinstance(folders, list | tuple) else [folders]
            flags = {**flags, "plugin_dir": [os.path.abspath(str(folder)) for folder in several]}
        self._text, self._specimen, self._flags, self._folder = text, specimen, flags, Folder()
        self._like = table_of(specimen) or Table()
        self._path = self._folder.path / "model.gpx"
        self._path.write_bytes(content)
        self._server = Server(["serve", *flag_arguments(flags), "--", str(self._path)], folder_hider(flags.values()))

    @cached_property
    def _shape(self) -> Shape:
        return Shape.of(self._server.ask({"describe": True})["model"])

    @property
    def inputs(self) -> list[str]:
        return list(self._shape.inputs)

    @property
    def outputs(self) -> list[str]:
        return list(self._shape.outputs)

    @property
    def lag(self) -> int:
        """The number of past rows that a forecast needs."""
        return self._shape.lag

    def simulate(self, data: object = None, *, progress: Watcher = None, **flags: object) -> Result:
        """Runs the model on its own outputs, as `gpx simulate` does."""
        return Result(self._call("simulate", data, flags), progress, of_data="horizon" not in flags)

    def predict(self, data: object, *, progress: Watcher = None, **flags: object) -> Result:
        """Predicts each row from the measurements before it, as `gpx predict` does."""
        return Result(self._call("predict", data, flags), progress, of_data=True)

    def refit(self, data: object, *, progress: Watcher = None, **flags: object) -> "Model":
        """Goes on from this model, as `gpx fit --from` does. The new one's summary has the `changes`."""
        names = {"names": self.inputs + self.outputs} if isinstance(data, np.ndarray) and not data.dtype.names else {}
        return _fit("fit", data, progress, {**names, **self._flags, **flags, "from": self})

    def response(self, *, progress: Watcher = None, **flags: object) -> Result:
        """Gives gains and delays, and the step, frequency or static response, as `gpx response` does."""
        like = table_of(self._like.specimen(columns=False))
        return Result(Call("response", [self], {**self._flags, **flags}, fallback=like), progress)

    def process_models(self, **flags: object) -> Json:
        """Returns the process model of each output and input, with intervals, about an operating point, `at`."""
        summary = run("response", self, **{**self._flags, **flags}).summary  # type: ignore[arg-type]
        models: Json = summary["process_models"]
        return models

    def tune(self, *, progress: Watcher = None, **flags: object) -> Result:
        """Finds PI or PID settings, or judges those of `check`, as `gpx tune` does. The table is the closed loop."""
        like = table_of(self._like.specimen(columns=False))
        return Result(Call("tune", [self], {**self._flags, **flags}, fallback=like), progress)

    def linearise(self, **flags: object) -> "control.StateSpace":
        """Returns the model about an operating point, `at`, for python-control. Its signals are deviations."""
        import control

        summary = run("response", self, **{**self._flags, **flags}).summary  # type: ignore[arg-type]
        if not (linear := summary.get("linear")):
            raise GpxError("gpx response gives no linearisation of this model, which has too many states")
        # python-control keeps the point for the signals of subsystems.
        inputs, outputs = ([name.replace(".", "_") for name in names] for names in (self.inputs, self.outputs))
        return control.ss(*(linear[key] for key in ("A", "B", "C", "D", "dt")), inputs=inputs, outputs=outputs)

    def forecast(self, past: object = None, plan: object = None, *, time: object = None, **keys: object) -> Reply:
        """Forecasts the rows of `plan`, or a `horizon`, after those of `past`. Keywords are those of `gpx serve`.

        `time` names the column of the times where they are not found unasked, and "none" leaves them out.
        The model keeps its process, so this is the quick way to forecast again and again.
        """
        return self._ask(*self._request(past, time, keys), plan, time)

    def stream(self) -> "Stream":
        """Returns a stream that goes on from the training rows."""
        return Stream(self)

    def _ask(self, request: Json, like: Table, plan: object, time: object) -> Reply:
        if plan is not None:
            like = as_table(plan, "plan", self.inputs)
            request["plan"] = self._shape.plan(like, "plan", time)
        return Reply(self._server.ask(request), like, planned=plan is not None)

    def forecast_plans(
        self, past: object, plans: Iterable[object], *, time: object = None, **keys: object
    ) -> list[Reply]:
        """Forecasts each of several plans, on the same random numbers."""
        request, _ = self._request(past, time, keys)
        tables = [as_table(plan, "a plan", self.inputs) for plan in plans]
        request["plans"] = [self._shape.plan(table, f"plans[{i}]", time) for i, table in enumerate(tables)]
        replies = self._server.ask(request)["plans"]
        return [Reply(reply, table, planned=True) for reply, table in zip(replies, tables, strict=True)]

    def _request(self, past: object, time: object, keys: Mapping[str, object], key: str = "past") -> tuple[Json, Table]:
        request: Json = {name.replace("_", "-"): value for name, value in keys.items()}
        if past is None:
            return request, self._like
        table = as_table(past, key, self.inputs + self.outputs)
        return {**request, key: self._shape.past(table, key, time)}, table

    def _call(self, command: str, data: object, flags: Mapping[str, object]) -> Call:
        arguments = [self] if data is None else [self, data]
        # Only plain arrays need the names, which take a process to find.
        given = [*(data if isinstance(data, list | tuple) else [data]), *flags.values()]
        names = self.inputs + self.outputs if any(isinstance(item, np.ndarray) for item in given) else []
        return Call(command, arguments, {**self._flags, **flags}, names, self._like)

    def save(self, path: StrPath) -> None:
        """Writes the model file, whole or not at all. It replaces only a model."""
        _files.write(path, self._path.read_bytes(), is_model=True)

    def export(self, path: StrPath) -> None:
        """Writes the model as `gpx export` does: C, an FMU or a Python module, for a name in .c, .fmu or .py."""
        Call("export", [self], self._flags).run(progress=False, out=path)

    def close(self) -> None:
        """Stops the model's process now rather than with the model. A later forecast starts another."""
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __fspath__(self) -> str:
        """A model may stand for its file, as in `gpx.run("compare", model, test)`."""
        return str(self._path)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self._path.read_bytes(), self.summary, self._text, self._specimen, self._flags)

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return preformatted(repr(self))


class Stream:
    """Rows that come a few at a time. The model's process keeps what it needs of them, until either is closed."""

    def __init__(self, model: Model) -> None:
        self._model, self._name = model, uuid.uuid4().hex
        self.rows = 0
        """The number that have been appended."""

    def append(self, rows: object, plan: object = None, *, time: object = None, **keys: object) -> Reply:
        """Takes the next rows. The reply has their `surprise` and, with a `plan` or a `horizon`, a forecast.

        If only the forecast fails, the rows stay taken.
        """
        keys = {**keys, "stream": self._name, "after": self.rows}  # A process that has started again refuses that.
        try:
            reply = self._model._ask(*self._model._request(rows, time, keys, "append"), plan, time)
        except GpxError as error:
            self.rows = max(self.rows, error.rows)
            raise
        self.rows = reply.summary["rows"]
        return reply

    def forecast(self, plan: object = None, *, time: object = None, **keys: object) -> Reply:
        """Forecasts from the last row, as `Model.forecast` does."""
        return self.append(None, plan, time=time, **keys)

    def close(self) -> None:
        """Frees the rows. The stream then starts again from the training rows."""
        self._model._server.ask({"stream": self._name, "close": True})
        self.rows = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
