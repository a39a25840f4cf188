"""What every component declares: its name, options and parameters."""

import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

from gpx.v2 import component_pb2 as pb

OptionValue = bool | int | float | str


@dataclass(frozen=True)
class Option:
    """A setting that is not trained. Its type is that of the default, and a word needs `choices`."""

    name: str
    default: OptionValue
    help: str = ""
    _: KW_ONLY
    min: float = -sys.float_info.max
    max: float = sys.float_info.max
    choices: Sequence[str] = ()

    def describe(self) -> pb.Option:
        option = pb.Option(name=self.name, help=self.help, choices=self.choices)
        match self.default:
            case str():
                option.type, option.default.text = "choice", self.default
            case bool():
                option.type, option.default.number = "boolean", int(self.default)
            case _:
                option.type = "integer" if isinstance(self.default, int) else "number"
                option.default.number = self.default
                option.min, option.max = max(self.min, -sys.float_info.max), min(self.max, sys.float_info.max)
        return option

    def read(self, settings: Iterable[pb.Setting]) -> OptionValue:
        value = {setting.name: setting.value for setting in settings}.get(self.name)
        return self.default if value is None else value.text or type(self.default)(value.number)


@dataclass(frozen=True)
class Parameter:
    """A trainable parameter of a kernel, for data with unit variance, or of a mean function, in the data's units.

    Over dim regressors, training starts at default·dim^dim_power. It stays between `min` and `max`,
    and works on the logarithm where min > 0.
    """

    name: str
    default: float
    help: str = ""
    _: KW_ONLY
    min: float
    max: float
    per_regressor: bool = False
    dim_power: float = 0
    role: Literal["", "variance", "lengthscale", "period"] = ""

    def describe(self) -> pb.Parameter:
        return pb.Parameter(**vars(self))


@dataclass(eq=False)
class Component:
    """Its functions get each option and parameter as a keyword, with _ for -."""

    kind: ClassVar[str]

    name: str
    _: KW_ONLY
    version: str = "0.1.0"
    help: str = ""
    options: Sequence[Option] = ()

    def describe(self) -> pb.Info:
        raise NotImplementedError

    def info(self, main: Callable[..., object], offers: Iterable[str] = ()) -> pb.Info:
        """Without `help`, the first line of the main function's docstring stands for it."""
        return pb.Info(
            name=self.name,
            kind=self.kind,
            version=self.version,
            help=self.help or (inspect.getdoc(main) or "").partition("\n")[0],
            options=[option.describe() for option in self.options],
            offers=offers,
        )

    def keywords(self, settings: Sequence[pb.Setting]) -> dict[str, OptionValue]:
        return {keyword(option.name): option.read(settings) for option in self.options}


def keyword(name: str) -> str:
    return name.replace("-", "_")
