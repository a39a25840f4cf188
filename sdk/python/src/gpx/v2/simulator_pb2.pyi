from gpx.v2 import approximation_pb2 as _approximation_pb2
from gpx.v2 import call_pb2 as _call_pb2
from gpx.v2 import component_pb2 as _component_pb2
from gpx.v2 import kernel_pb2 as _kernel_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SimulateRequest(_message.Message):
    __slots__ = ("chunk", "component", "job", "kernel", "posteriors", "layout", "segments", "runs", "first", "count", "noisy", "bounds", "want_covariance", "wiring", "states", "posteriors_key", "posteriors_omitted", "means", "want_jacobian")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    POSTERIORS_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    NOISY_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    WANT_COVARIANCE_FIELD_NUMBER: _ClassVar[int]
    WIRING_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    POSTERIORS_KEY_FIELD_NUMBER: _ClassVar[int]
    POSTERIORS_OMITTED_FIELD_NUMBER: _ClassVar[int]
    MEANS_FIELD_NUMBER: _ClassVar[int]
    WANT_JACOBIAN_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    job: _component_pb2.Job
    kernel: _kernel_pb2.KernelExpr
    posteriors: _containers.RepeatedCompositeFieldContainer[_approximation_pb2.Posterior]
    layout: _approximation_pb2.Layout
    segments: _containers.RepeatedCompositeFieldContainer[_call_pb2.Matrix]
    runs: _containers.RepeatedCompositeFieldContainer[Run]
    first: int
    count: int
    noisy: bool
    bounds: _containers.RepeatedScalarFieldContainer[float]
    want_covariance: bool
    wiring: _approximation_pb2.Wiring
    states: _call_pb2.Matrix
    posteriors_key: int
    posteriors_omitted: bool
    means: _containers.RepeatedCompositeFieldContainer[_approximation_pb2.PriorMean]
    want_jacobian: bool
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., job: _Optional[_Union[_component_pb2.Job, _Mapping]] = ..., kernel: _Optional[_Union[_kernel_pb2.KernelExpr, _Mapping]] = ..., posteriors: _Optional[_Iterable[_Union[_approximation_pb2.Posterior, _Mapping]]] = ..., layout: _Optional[_Union[_approximation_pb2.Layout, _Mapping]] = ..., segments: _Optional[_Iterable[_Union[_call_pb2.Matrix, _Mapping]]] = ..., runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ..., first: _Optional[int] = ..., count: _Optional[int] = ..., noisy: _Optional[bool] = ..., bounds: _Optional[_Iterable[float]] = ..., want_covariance: _Optional[bool] = ..., wiring: _Optional[_Union[_approximation_pb2.Wiring, _Mapping]] = ..., states: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., posteriors_key: _Optional[int] = ..., posteriors_omitted: _Optional[bool] = ..., means: _Optional[_Iterable[_Union[_approximation_pb2.PriorMean, _Mapping]]] = ..., want_jacobian: _Optional[bool] = ...) -> None: ...

class SimulateResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "block", "counters", "covariances", "posteriors_kept", "jacobian")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    COUNTERS_FIELD_NUMBER: _ClassVar[int]
    COVARIANCES_FIELD_NUMBER: _ClassVar[int]
    POSTERIORS_KEPT_FIELD_NUMBER: _ClassVar[int]
    JACOBIAN_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    block: Block
    counters: _containers.RepeatedCompositeFieldContainer[Counter]
    covariances: _containers.RepeatedCompositeFieldContainer[_call_pb2.Matrix]
    posteriors_kept: bool
    jacobian: _call_pb2.Matrix
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., block: _Optional[_Union[Block, _Mapping]] = ..., counters: _Optional[_Iterable[_Union[Counter, _Mapping]]] = ..., covariances: _Optional[_Iterable[_Union[_call_pb2.Matrix, _Mapping]]] = ..., posteriors_kept: _Optional[bool] = ..., jacobian: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class Run(_message.Message):
    __slots__ = ("segment", "start", "steps", "skip")
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    segment: int
    start: int
    steps: int
    skip: int
    def __init__(self, segment: _Optional[int] = ..., start: _Optional[int] = ..., steps: _Optional[int] = ..., skip: _Optional[int] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("output", "trajectory", "position", "values")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORY_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    output: int
    trajectory: int
    position: int
    values: _call_pb2.Matrix
    def __init__(self, output: _Optional[int] = ..., trajectory: _Optional[int] = ..., position: _Optional[int] = ..., values: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class Counter(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...
