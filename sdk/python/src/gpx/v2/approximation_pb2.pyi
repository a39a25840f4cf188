from gpx.v2 import call_pb2 as _call_pb2
from gpx.v2 import component_pb2 as _component_pb2
from gpx.v2 import kernel_pb2 as _kernel_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FitRequest(_message.Message):
    __slots__ = ("chunk", "component", "job", "kernel", "layout", "segments", "params", "noise", "jitter", "inducing", "start", "hold", "want_gradient", "start_wired", "alternatives", "longest_lag", "means", "known")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    JITTER_FIELD_NUMBER: _ClassVar[int]
    INDUCING_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    WANT_GRADIENT_FIELD_NUMBER: _ClassVar[int]
    START_WIRED_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    LONGEST_LAG_FIELD_NUMBER: _ClassVar[int]
    MEANS_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    job: _component_pb2.Job
    kernel: _kernel_pb2.KernelExpr
    layout: Layout
    segments: _containers.RepeatedCompositeFieldContainer[_call_pb2.Matrix]
    params: _containers.RepeatedCompositeFieldContainer[_kernel_pb2.Hyper]
    noise: _kernel_pb2.Hyper
    jitter: float
    inducing: int
    start: _containers.RepeatedCompositeFieldContainer[Posterior]
    hold: bool
    want_gradient: bool
    start_wired: WiredFit
    alternatives: int
    longest_lag: int
    means: _containers.RepeatedCompositeFieldContainer[PriorMean]
    known: _containers.RepeatedCompositeFieldContainer[KnownPath]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., job: _Optional[_Union[_component_pb2.Job, _Mapping]] = ..., kernel: _Optional[_Union[_kernel_pb2.KernelExpr, _Mapping]] = ..., layout: _Optional[_Union[Layout, _Mapping]] = ..., segments: _Optional[_Iterable[_Union[_call_pb2.Matrix, _Mapping]]] = ..., params: _Optional[_Iterable[_Union[_kernel_pb2.Hyper, _Mapping]]] = ..., noise: _Optional[_Union[_kernel_pb2.Hyper, _Mapping]] = ..., jitter: _Optional[float] = ..., inducing: _Optional[int] = ..., start: _Optional[_Iterable[_Union[Posterior, _Mapping]]] = ..., hold: _Optional[bool] = ..., want_gradient: _Optional[bool] = ..., start_wired: _Optional[_Union[WiredFit, _Mapping]] = ..., alternatives: _Optional[int] = ..., longest_lag: _Optional[int] = ..., means: _Optional[_Iterable[_Union[PriorMean, _Mapping]]] = ..., known: _Optional[_Iterable[_Union[KnownPath, _Mapping]]] = ...) -> None: ...

class KnownPath(_message.Message):
    __slots__ = ("input", "output", "form", "least_gain", "most_gain", "least_delay", "most_delay")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    LEAST_GAIN_FIELD_NUMBER: _ClassVar[int]
    MOST_GAIN_FIELD_NUMBER: _ClassVar[int]
    LEAST_DELAY_FIELD_NUMBER: _ClassVar[int]
    MOST_DELAY_FIELD_NUMBER: _ClassVar[int]
    input: int
    output: int
    form: str
    least_gain: float
    most_gain: float
    least_delay: float
    most_delay: float
    def __init__(self, input: _Optional[int] = ..., output: _Optional[int] = ..., form: _Optional[str] = ..., least_gain: _Optional[float] = ..., most_gain: _Optional[float] = ..., least_delay: _Optional[float] = ..., most_delay: _Optional[float] = ...) -> None: ...

class PriorMean(_message.Message):
    __slots__ = ("output", "term", "formula", "params", "offsets", "scales")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    FORMULA_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    output: int
    term: _kernel_pb2.Term
    formula: _containers.RepeatedCompositeFieldContainer[Instruction]
    params: _containers.RepeatedCompositeFieldContainer[_kernel_pb2.Hyper]
    offsets: _containers.RepeatedScalarFieldContainer[float]
    scales: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, output: _Optional[int] = ..., term: _Optional[_Union[_kernel_pb2.Term, _Mapping]] = ..., formula: _Optional[_Iterable[_Union[Instruction, _Mapping]]] = ..., params: _Optional[_Iterable[_Union[_kernel_pb2.Hyper, _Mapping]]] = ..., offsets: _Optional[_Iterable[float]] = ..., scales: _Optional[_Iterable[float]] = ...) -> None: ...

class Instruction(_message.Message):
    __slots__ = ("op", "operand")
    OP_FIELD_NUMBER: _ClassVar[int]
    OPERAND_FIELD_NUMBER: _ClassVar[int]
    op: str
    operand: float
    def __init__(self, op: _Optional[str] = ..., operand: _Optional[float] = ...) -> None: ...

class Estimate(_message.Message):
    __slots__ = ("value", "standard_error")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    STANDARD_ERROR_FIELD_NUMBER: _ClassVar[int]
    value: float
    standard_error: float
    def __init__(self, value: _Optional[float] = ..., standard_error: _Optional[float] = ...) -> None: ...

class FitResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "outputs", "wired")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    WIRED_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    outputs: _containers.RepeatedCompositeFieldContainer[Fitted]
    wired: _containers.RepeatedCompositeFieldContainer[WiredFit]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., outputs: _Optional[_Iterable[_Union[Fitted, _Mapping]]] = ..., wired: _Optional[_Iterable[_Union[WiredFit, _Mapping]]] = ...) -> None: ...

class Layout(_message.Message):
    __slots__ = ("inputs", "outputs", "regressors")
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    REGRESSORS_FIELD_NUMBER: _ClassVar[int]
    inputs: int
    outputs: int
    regressors: _containers.RepeatedCompositeFieldContainer[Regressor]
    def __init__(self, inputs: _Optional[int] = ..., outputs: _Optional[int] = ..., regressors: _Optional[_Iterable[_Union[Regressor, _Mapping]]] = ...) -> None: ...

class Regressor(_message.Message):
    __slots__ = ("column", "lag")
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    LAG_FIELD_NUMBER: _ClassVar[int]
    column: int
    lag: int
    def __init__(self, column: _Optional[int] = ..., lag: _Optional[int] = ...) -> None: ...

class Posterior(_message.Message):
    __slots__ = ("params", "jitter", "noise", "inducing", "mean", "root")
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    JITTER_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    INDUCING_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    params: _containers.RepeatedScalarFieldContainer[float]
    jitter: float
    noise: float
    inducing: _call_pb2.Matrix
    mean: _containers.RepeatedScalarFieldContainer[float]
    root: _call_pb2.Matrix
    def __init__(self, params: _Optional[_Iterable[float]] = ..., jitter: _Optional[float] = ..., noise: _Optional[float] = ..., inducing: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., mean: _Optional[_Iterable[float]] = ..., root: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class Fitted(_message.Message):
    __slots__ = ("posterior", "objective", "iterations", "stop", "gradient", "estimates", "spread")
    POSTERIOR_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    posterior: Posterior
    objective: float
    iterations: int
    stop: str
    gradient: Gradient
    estimates: _containers.RepeatedCompositeFieldContainer[Estimate]
    spread: _call_pb2.Matrix
    def __init__(self, posterior: _Optional[_Union[Posterior, _Mapping]] = ..., objective: _Optional[float] = ..., iterations: _Optional[int] = ..., stop: _Optional[str] = ..., gradient: _Optional[_Union[Gradient, _Mapping]] = ..., estimates: _Optional[_Iterable[_Union[Estimate, _Mapping]]] = ..., spread: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class Gradient(_message.Message):
    __slots__ = ("params", "noise", "inducing")
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    INDUCING_FIELD_NUMBER: _ClassVar[int]
    params: _containers.RepeatedScalarFieldContainer[float]
    noise: float
    inducing: _call_pb2.Matrix
    def __init__(self, params: _Optional[_Iterable[float]] = ..., noise: _Optional[float] = ..., inducing: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class Wiring(_message.Message):
    __slots__ = ("m", "p", "b", "gain", "noise", "spread", "visited", "innovation")
    M_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    GAIN_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    VISITED_FIELD_NUMBER: _ClassVar[int]
    INNOVATION_FIELD_NUMBER: _ClassVar[int]
    m: _call_pb2.Matrix
    p: _call_pb2.Matrix
    b: _call_pb2.Matrix
    gain: _call_pb2.Matrix
    noise: _containers.RepeatedScalarFieldContainer[float]
    spread: _call_pb2.Matrix
    visited: _call_pb2.Matrix
    innovation: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, m: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., p: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., b: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., gain: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., noise: _Optional[_Iterable[float]] = ..., spread: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., visited: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., innovation: _Optional[_Iterable[float]] = ...) -> None: ...

class WiredFit(_message.Message):
    __slots__ = ("wiring", "curves", "objective", "iterations", "stop", "regressors", "disturbances", "drifts", "resume", "widened")
    WIRING_FIELD_NUMBER: _ClassVar[int]
    CURVES_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    REGRESSORS_FIELD_NUMBER: _ClassVar[int]
    DISTURBANCES_FIELD_NUMBER: _ClassVar[int]
    DRIFTS_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    WIDENED_FIELD_NUMBER: _ClassVar[int]
    wiring: Wiring
    curves: _containers.RepeatedCompositeFieldContainer[Posterior]
    objective: float
    iterations: int
    stop: str
    regressors: _containers.RepeatedCompositeFieldContainer[Regressor]
    disturbances: _containers.RepeatedCompositeFieldContainer[Disturbance]
    drifts: _containers.RepeatedScalarFieldContainer[float]
    resume: _containers.RepeatedScalarFieldContainer[float]
    widened: _containers.RepeatedCompositeFieldContainer[Disturbance]
    def __init__(self, wiring: _Optional[_Union[Wiring, _Mapping]] = ..., curves: _Optional[_Iterable[_Union[Posterior, _Mapping]]] = ..., objective: _Optional[float] = ..., iterations: _Optional[int] = ..., stop: _Optional[str] = ..., regressors: _Optional[_Iterable[_Union[Regressor, _Mapping]]] = ..., disturbances: _Optional[_Iterable[_Union[Disturbance, _Mapping]]] = ..., drifts: _Optional[_Iterable[float]] = ..., resume: _Optional[_Iterable[float]] = ..., widened: _Optional[_Iterable[_Union[Disturbance, _Mapping]]] = ...) -> None: ...

class Disturbance(_message.Message):
    __slots__ = ("white", "first_weight", "second_weight", "drive", "pole", "drift", "level")
    WHITE_FIELD_NUMBER: _ClassVar[int]
    FIRST_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    SECOND_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    POLE_FIELD_NUMBER: _ClassVar[int]
    DRIFT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    white: float
    first_weight: float
    second_weight: float
    drive: float
    pole: float
    drift: float
    level: float
    def __init__(self, white: _Optional[float] = ..., first_weight: _Optional[float] = ..., second_weight: _Optional[float] = ..., drive: _Optional[float] = ..., pole: _Optional[float] = ..., drift: _Optional[float] = ..., level: _Optional[float] = ...) -> None: ...
