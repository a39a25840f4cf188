from gpx.v2 import call_pb2 as _call_pb2
from gpx.v2 import component_pb2 as _component_pb2
from gpx.v2 import kernel_pb2 as _kernel_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FindPeriodRequest(_message.Message):
    __slots__ = ("chunk", "component", "signal")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    signal: Signal
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., signal: _Optional[_Union[Signal, _Mapping]] = ...) -> None: ...

class FindPeriodResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "periods")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    periods: Periods
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., periods: _Optional[_Union[Periods, _Mapping]] = ...) -> None: ...

class SmoothRequest(_message.Message):
    __slots__ = ("chunk", "component", "signal")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    signal: Signal
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., signal: _Optional[_Union[Signal, _Mapping]] = ...) -> None: ...

class SmoothResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "periods", "mean", "variance", "quantiles", "phase", "surprise")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    VARIANCE_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    SURPRISE_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    periods: Periods
    mean: _containers.RepeatedScalarFieldContainer[float]
    variance: _containers.RepeatedScalarFieldContainer[float]
    quantiles: _containers.RepeatedCompositeFieldContainer[Quantile]
    phase: _containers.RepeatedScalarFieldContainer[float]
    surprise: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., periods: _Optional[_Union[Periods, _Mapping]] = ..., mean: _Optional[_Iterable[float]] = ..., variance: _Optional[_Iterable[float]] = ..., quantiles: _Optional[_Iterable[_Union[Quantile, _Mapping]]] = ..., phase: _Optional[_Iterable[float]] = ..., surprise: _Optional[_Iterable[float]] = ...) -> None: ...

class Quantile(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...

class Signal(_message.Message):
    __slots__ = ("job", "kernel", "params", "times", "values", "errors", "shortest", "longest", "probabilities")
    JOB_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    SHORTEST_FIELD_NUMBER: _ClassVar[int]
    LONGEST_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    job: _component_pb2.Job
    kernel: _kernel_pb2.KernelExpr
    params: _containers.RepeatedCompositeFieldContainer[_kernel_pb2.Hyper]
    times: _containers.RepeatedScalarFieldContainer[float]
    values: _containers.RepeatedScalarFieldContainer[float]
    errors: _containers.RepeatedScalarFieldContainer[float]
    shortest: float
    longest: float
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, job: _Optional[_Union[_component_pb2.Job, _Mapping]] = ..., kernel: _Optional[_Union[_kernel_pb2.KernelExpr, _Mapping]] = ..., params: _Optional[_Iterable[_Union[_kernel_pb2.Hyper, _Mapping]]] = ..., times: _Optional[_Iterable[float]] = ..., values: _Optional[_Iterable[float]] = ..., errors: _Optional[_Iterable[float]] = ..., shortest: _Optional[float] = ..., longest: _Optional[float] = ..., probabilities: _Optional[_Iterable[float]] = ...) -> None: ...

class Periods(_message.Message):
    __slots__ = ("best", "peaks", "tried", "evidence", "shortest", "longest", "notes", "unsought")
    BEST_FIELD_NUMBER: _ClassVar[int]
    PEAKS_FIELD_NUMBER: _ClassVar[int]
    TRIED_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SHORTEST_FIELD_NUMBER: _ClassVar[int]
    LONGEST_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    UNSOUGHT_FIELD_NUMBER: _ClassVar[int]
    best: Period
    peaks: _containers.RepeatedCompositeFieldContainer[Period]
    tried: _containers.RepeatedScalarFieldContainer[float]
    evidence: _containers.RepeatedScalarFieldContainer[float]
    shortest: float
    longest: float
    notes: _containers.RepeatedScalarFieldContainer[str]
    unsought: bool
    def __init__(self, best: _Optional[_Union[Period, _Mapping]] = ..., peaks: _Optional[_Iterable[_Union[Period, _Mapping]]] = ..., tried: _Optional[_Iterable[float]] = ..., evidence: _Optional[_Iterable[float]] = ..., shortest: _Optional[float] = ..., longest: _Optional[float] = ..., notes: _Optional[_Iterable[str]] = ..., unsought: _Optional[bool] = ...) -> None: ...

class Period(_message.Message):
    __slots__ = ("period", "lower", "upper", "probability")
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    period: float
    lower: float
    upper: float
    probability: float
    def __init__(self, period: _Optional[float] = ..., lower: _Optional[float] = ..., upper: _Optional[float] = ..., probability: _Optional[float] = ...) -> None: ...
