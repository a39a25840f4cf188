from gpx.v2 import call_pb2 as _call_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DescribeRequest(_message.Message):
    __slots__ = ("chunk", "component")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ...) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "components", "address")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    COMPONENTS_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    components: _containers.RepeatedCompositeFieldContainer[Info]
    address: str
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., components: _Optional[_Iterable[_Union[Info, _Mapping]]] = ..., address: _Optional[str] = ...) -> None: ...

class SizeRequest(_message.Message):
    __slots__ = ("chunk", "component", "job", "rows", "steps", "inducing", "dim", "outputs")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    INDUCING_FIELD_NUMBER: _ClassVar[int]
    DIM_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    component: str
    job: Job
    rows: int
    steps: int
    inducing: int
    dim: int
    outputs: int
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., component: _Optional[str] = ..., job: _Optional[_Union[Job, _Mapping]] = ..., rows: _Optional[int] = ..., steps: _Optional[int] = ..., inducing: _Optional[int] = ..., dim: _Optional[int] = ..., outputs: _Optional[int] = ...) -> None: ...

class SizeResponse(_message.Message):
    __slots__ = ("chunk", "progress", "failure", "memory")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    chunk: _call_pb2.Chunk
    progress: _call_pb2.Progress
    failure: _call_pb2.Failure
    memory: int
    def __init__(self, chunk: _Optional[_Union[_call_pb2.Chunk, _Mapping]] = ..., progress: _Optional[_Union[_call_pb2.Progress, _Mapping]] = ..., failure: _Optional[_Union[_call_pb2.Failure, _Mapping]] = ..., memory: _Optional[int] = ...) -> None: ...

class Info(_message.Message):
    __slots__ = ("name", "kind", "version", "help", "options", "parameters", "offers", "needs", "variables")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    OFFERS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    version: str
    help: str
    options: _containers.RepeatedCompositeFieldContainer[Option]
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    offers: _containers.RepeatedScalarFieldContainer[str]
    needs: _containers.RepeatedScalarFieldContainer[str]
    variables: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., version: _Optional[str] = ..., help: _Optional[str] = ..., options: _Optional[_Iterable[_Union[Option, _Mapping]]] = ..., parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., offers: _Optional[_Iterable[str]] = ..., needs: _Optional[_Iterable[str]] = ..., variables: _Optional[_Iterable[str]] = ...) -> None: ...

class Option(_message.Message):
    __slots__ = ("name", "type", "help", "default", "min", "max", "choices")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: str
    help: str
    default: Value
    min: float
    max: float
    choices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ..., help: _Optional[str] = ..., default: _Optional[_Union[Value, _Mapping]] = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., choices: _Optional[_Iterable[str]] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("number", "extent", "text")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    EXTENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    number: float
    extent: float
    text: str
    def __init__(self, number: _Optional[float] = ..., extent: _Optional[float] = ..., text: _Optional[str] = ...) -> None: ...

class Setting(_message.Message):
    __slots__ = ("name", "value")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: Value
    def __init__(self, name: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ("name", "help", "role", "per_regressor", "default", "dim_power", "min", "max")
    NAME_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    PER_REGRESSOR_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    DIM_POWER_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    name: str
    help: str
    role: str
    per_regressor: bool
    default: float
    dim_power: float
    min: float
    max: float
    def __init__(self, name: _Optional[str] = ..., help: _Optional[str] = ..., role: _Optional[str] = ..., per_regressor: _Optional[bool] = ..., default: _Optional[float] = ..., dim_power: _Optional[float] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ("options", "seed", "workers", "memory")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    options: _containers.RepeatedCompositeFieldContainer[Setting]
    seed: int
    workers: int
    memory: int
    def __init__(self, options: _Optional[_Iterable[_Union[Setting, _Mapping]]] = ..., seed: _Optional[int] = ..., workers: _Optional[int] = ..., memory: _Optional[int] = ...) -> None: ...
