from gpx.v2 import call_pb2 as _call_pb2
from gpx.v2 import simulator_pb2 as _simulator_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TallyRequest(_message.Message):
    __slots__ = ("chunk", "component", "simulation", "centre", "reach", "grain", "limits", "observations")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    SIMULATION_FIELD_NUMBER: _ClassVar[int]
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    REACH_FIELD_NUMBER: _ClassVar[int]
    GRAIN_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    simulation: _simulator_pb2.SimulateRequest
    centre: _call_pb2.Matrix
    reach: _call_pb2.Matrix
    grain: _call_pb2.Matrix
    limits: _containers.RepeatedCompositeFieldContainer[Limit]
    observations: _containers.RepeatedCompositeFieldContainer[Observation]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., simulation: _Optional[_Union[_simulator_pb2.SimulateRequest, _Mapping]] = ..., centre: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., reach: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., grain: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., limits: _Optional[_Iterable[_Union[Limit, _Mapping]]] = ..., observations: _Optional[_Iterable[_Union[Observation, _Mapping]]] = ...) -> None: ...

class Limit(_message.Message):
    __slots__ = ("output", "threshold", "above")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    ABOVE_FIELD_NUMBER: _ClassVar[int]
    output: int
    threshold: float
    above: bool
    def __init__(self, output: _Optional[int] = ..., threshold: _Optional[float] = ..., above: _Optional[bool] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ("offset", "gain", "noise", "doubt", "transition", "drive", "starts", "readout")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    GAIN_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    DOUBT_FIELD_NUMBER: _ClassVar[int]
    TRANSITION_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    READOUT_FIELD_NUMBER: _ClassVar[int]
    offset: _containers.RepeatedScalarFieldContainer[float]
    gain: _containers.RepeatedScalarFieldContainer[float]
    noise: _containers.RepeatedScalarFieldContainer[float]
    doubt: _containers.RepeatedScalarFieldContainer[float]
    transition: _call_pb2.Matrix
    drive: _call_pb2.Matrix
    starts: _call_pb2.Matrix
    readout: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, offset: _Optional[_Iterable[float]] = ..., gain: _Optional[_Iterable[float]] = ..., noise: _Optional[_Iterable[float]] = ..., doubt: _Optional[_Iterable[float]] = ..., transition: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., drive: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., starts: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., readout: _Optional[_Iterable[float]] = ...) -> None: ...

class TallyResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "lost", "ever_lost", "crossings", "histograms")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    EVER_LOST_FIELD_NUMBER: _ClassVar[int]
    CROSSINGS_FIELD_NUMBER: _ClassVar[int]
    HISTOGRAMS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    lost: _containers.RepeatedScalarFieldContainer[int]
    ever_lost: int
    crossings: _containers.RepeatedCompositeFieldContainer[Crossing]
    histograms: _containers.RepeatedCompositeFieldContainer[Histogram]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., lost: _Optional[_Iterable[int]] = ..., ever_lost: _Optional[int] = ..., crossings: _Optional[_Iterable[_Union[Crossing, _Mapping]]] = ..., histograms: _Optional[_Iterable[_Union[Histogram, _Mapping]]] = ...) -> None: ...

class Crossing(_message.Message):
    __slots__ = ("per_step", "any_step")
    PER_STEP_FIELD_NUMBER: _ClassVar[int]
    ANY_STEP_FIELD_NUMBER: _ClassVar[int]
    per_step: _containers.RepeatedScalarFieldContainer[int]
    any_step: int
    def __init__(self, per_step: _Optional[_Iterable[int]] = ..., any_step: _Optional[int] = ...) -> None: ...

class Histogram(_message.Message):
    __slots__ = ("first", "counts", "sum", "squares_high", "squares_low")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    SQUARES_HIGH_FIELD_NUMBER: _ClassVar[int]
    SQUARES_LOW_FIELD_NUMBER: _ClassVar[int]
    first: int
    counts: _containers.RepeatedScalarFieldContainer[int]
    sum: int
    squares_high: int
    squares_low: int
    def __init__(self, first: _Optional[int] = ..., counts: _Optional[_Iterable[int]] = ..., sum: _Optional[int] = ..., squares_high: _Optional[int] = ..., squares_low: _Optional[int] = ...) -> None: ...
