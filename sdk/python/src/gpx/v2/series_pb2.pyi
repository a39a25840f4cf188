from gpx.v2 import call_pb2 as _call_pb2
from gpx.v2 import component_pb2 as _component_pb2
from gpx.v2 import kernel_pb2 as _kernel_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FitSeriesRequest(_message.Message):
    __slots__ = ("chunk", "component", "training")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    TRAINING_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    training: SeriesTraining
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., training: _Optional[_Union[SeriesTraining, _Mapping]] = ...) -> None: ...

class FitSeriesResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "fit")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    fit: SeriesFit
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., fit: _Optional[_Union[SeriesFit, _Mapping]] = ...) -> None: ...

class ForecastRequest(_message.Message):
    __slots__ = ("chunk", "component", "query", "origins", "horizon")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    query: SeriesQuery
    origins: _containers.RepeatedScalarFieldContainer[int]
    horizon: int
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., query: _Optional[_Union[SeriesQuery, _Mapping]] = ..., origins: _Optional[_Iterable[int]] = ..., horizon: _Optional[int] = ...) -> None: ...

class ForecastResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "forecasts")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FORECASTS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    forecasts: Forecasts
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., forecasts: _Optional[_Union[Forecasts, _Mapping]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("chunk", "component", "query")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    query: SeriesQuery
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., query: _Optional[_Union[SeriesQuery, _Mapping]] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "forecasts")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FORECASTS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    forecasts: Forecasts
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., forecasts: _Optional[_Union[Forecasts, _Mapping]] = ...) -> None: ...

class SampleRequest(_message.Message):
    __slots__ = ("chunk", "component", "query", "steps", "count")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    query: SeriesQuery
    steps: int
    count: int
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., query: _Optional[_Union[SeriesQuery, _Mapping]] = ..., steps: _Optional[int] = ..., count: _Optional[int] = ...) -> None: ...

class SampleResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "paths")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    paths: _call_pb2.Matrix
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., paths: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class BootstrapRequest(_message.Message):
    __slots__ = ("chunk", "component", "training", "fit", "count")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    TRAINING_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    training: SeriesTraining
    fit: SeriesFit
    count: int
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., training: _Optional[_Union[SeriesTraining, _Mapping]] = ..., fit: _Optional[_Union[SeriesFit, _Mapping]] = ..., count: _Optional[int] = ...) -> None: ...

class BootstrapResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "replicates")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    REPLICATES_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    replicates: _containers.RepeatedCompositeFieldContainer[Replicates]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., replicates: _Optional[_Iterable[_Union[Replicates, _Mapping]]] = ...) -> None: ...

class DecomposeRequest(_message.Message):
    __slots__ = ("chunk", "component", "query")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    query: SeriesQuery
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., query: _Optional[_Union[SeriesQuery, _Mapping]] = ...) -> None: ...

class DecomposeResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "parts", "outliers", "breaks")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    OUTLIERS_FIELD_NUMBER: _ClassVar[int]
    BREAKS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    parts: _containers.RepeatedCompositeFieldContainer[Part]
    outliers: _containers.RepeatedScalarFieldContainer[int]
    breaks: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., parts: _Optional[_Iterable[_Union[Part, _Mapping]]] = ..., outliers: _Optional[_Iterable[int]] = ..., breaks: _Optional[_Iterable[int]] = ...) -> None: ...

class Part(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class Covariates(_message.Message):
    __slots__ = ("times", "offsets", "zone", "regressors", "elapsed")
    TIMES_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    ZONE_FIELD_NUMBER: _ClassVar[int]
    REGRESSORS_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_FIELD_NUMBER: _ClassVar[int]
    times: _containers.RepeatedScalarFieldContainer[float]
    offsets: _containers.RepeatedScalarFieldContainer[float]
    zone: str
    regressors: _containers.RepeatedCompositeFieldContainer[SeriesRegressor]
    elapsed: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, times: _Optional[_Iterable[float]] = ..., offsets: _Optional[_Iterable[float]] = ..., zone: _Optional[str] = ..., regressors: _Optional[_Iterable[_Union[SeriesRegressor, _Mapping]]] = ..., elapsed: _Optional[_Iterable[float]] = ...) -> None: ...

class SeriesRegressor(_message.Message):
    __slots__ = ("name", "group", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    group: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., group: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class SeriesTraining(_message.Message):
    __slots__ = ("job", "series", "kernel", "params", "general_kernel", "periods", "periods_given", "covariates", "teach", "siblings")
    JOB_FIELD_NUMBER: _ClassVar[int]
    SERIES_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    GENERAL_KERNEL_FIELD_NUMBER: _ClassVar[int]
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    PERIODS_GIVEN_FIELD_NUMBER: _ClassVar[int]
    COVARIATES_FIELD_NUMBER: _ClassVar[int]
    TEACH_FIELD_NUMBER: _ClassVar[int]
    SIBLINGS_FIELD_NUMBER: _ClassVar[int]
    job: _component_pb2.Job
    series: _containers.RepeatedScalarFieldContainer[float]
    kernel: _kernel_pb2.KernelExpr
    params: _containers.RepeatedCompositeFieldContainer[_kernel_pb2.Hyper]
    general_kernel: bool
    periods: _containers.RepeatedScalarFieldContainer[float]
    periods_given: bool
    covariates: Covariates
    teach: bool
    siblings: _containers.RepeatedCompositeFieldContainer[Lesson]
    def __init__(self, job: _Optional[_Union[_component_pb2.Job, _Mapping]] = ..., series: _Optional[_Iterable[float]] = ..., kernel: _Optional[_Union[_kernel_pb2.KernelExpr, _Mapping]] = ..., params: _Optional[_Iterable[_Union[_kernel_pb2.Hyper, _Mapping]]] = ..., general_kernel: _Optional[bool] = ..., periods: _Optional[_Iterable[float]] = ..., periods_given: _Optional[bool] = ..., covariates: _Optional[_Union[Covariates, _Mapping]] = ..., teach: _Optional[bool] = ..., siblings: _Optional[_Iterable[_Union[Lesson, _Mapping]]] = ...) -> None: ...

class Lesson(_message.Message):
    __slots__ = ("state",)
    STATE_FIELD_NUMBER: _ClassVar[int]
    state: _containers.RepeatedCompositeFieldContainer[Quantity]
    def __init__(self, state: _Optional[_Iterable[_Union[Quantity, _Mapping]]] = ...) -> None: ...

class SeriesFit(_message.Message):
    __slots__ = ("state", "period", "kernel_params", "criterion", "notes", "terms")
    STATE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    KERNEL_PARAMS_FIELD_NUMBER: _ClassVar[int]
    CRITERION_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    state: _containers.RepeatedCompositeFieldContainer[Quantity]
    period: int
    kernel_params: _containers.RepeatedScalarFieldContainer[float]
    criterion: Criterion
    notes: _containers.RepeatedScalarFieldContainer[str]
    terms: _containers.RepeatedCompositeFieldContainer[SeriesTerm]
    def __init__(self, state: _Optional[_Iterable[_Union[Quantity, _Mapping]]] = ..., period: _Optional[int] = ..., kernel_params: _Optional[_Iterable[float]] = ..., criterion: _Optional[_Union[Criterion, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ..., terms: _Optional[_Iterable[_Union[SeriesTerm, _Mapping]]] = ...) -> None: ...

class SeriesTerm(_message.Message):
    __slots__ = ("name", "points", "recurs")
    NAME_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    RECURS_FIELD_NUMBER: _ClassVar[int]
    name: str
    points: _containers.RepeatedScalarFieldContainer[int]
    recurs: bool
    def __init__(self, name: _Optional[str] = ..., points: _Optional[_Iterable[int]] = ..., recurs: _Optional[bool] = ...) -> None: ...

class Quantity(_message.Message):
    __slots__ = ("name", "help", "values", "array", "text")
    NAME_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    name: str
    help: str
    values: _containers.RepeatedScalarFieldContainer[float]
    array: bool
    text: str
    def __init__(self, name: _Optional[str] = ..., help: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ..., array: _Optional[bool] = ..., text: _Optional[str] = ...) -> None: ...

class Criterion(_message.Message):
    __slots__ = ("name", "periods", "values", "no_period")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    NO_PERIOD_FIELD_NUMBER: _ClassVar[int]
    name: str
    periods: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    no_period: float
    def __init__(self, name: _Optional[str] = ..., periods: _Optional[_Iterable[int]] = ..., values: _Optional[_Iterable[float]] = ..., no_period: _Optional[float] = ...) -> None: ...

class SeriesQuery(_message.Message):
    __slots__ = ("job", "fit", "kernel", "history", "start", "covariates", "probabilities", "memory")
    JOB_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    COVARIATES_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    job: _component_pb2.Job
    fit: SeriesFit
    kernel: _kernel_pb2.KernelExpr
    history: _containers.RepeatedScalarFieldContainer[float]
    start: int
    covariates: Covariates
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    memory: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, job: _Optional[_Union[_component_pb2.Job, _Mapping]] = ..., fit: _Optional[_Union[SeriesFit, _Mapping]] = ..., kernel: _Optional[_Union[_kernel_pb2.KernelExpr, _Mapping]] = ..., history: _Optional[_Iterable[float]] = ..., start: _Optional[int] = ..., covariates: _Optional[_Union[Covariates, _Mapping]] = ..., probabilities: _Optional[_Iterable[float]] = ..., memory: _Optional[_Iterable[float]] = ...) -> None: ...

class Forecasts(_message.Message):
    __slots__ = ("mean", "variance", "latent_variance", "quantiles", "memory")
    MEAN_FIELD_NUMBER: _ClassVar[int]
    VARIANCE_FIELD_NUMBER: _ClassVar[int]
    LATENT_VARIANCE_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    mean: _call_pb2.Matrix
    variance: _call_pb2.Matrix
    latent_variance: _call_pb2.Matrix
    quantiles: _containers.RepeatedCompositeFieldContainer[_call_pb2.Matrix]
    memory: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, mean: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., variance: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., latent_variance: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., quantiles: _Optional[_Iterable[_Union[_call_pb2.Matrix, _Mapping]]] = ..., memory: _Optional[_Iterable[float]] = ...) -> None: ...

class Replicates(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _call_pb2.Matrix
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...
