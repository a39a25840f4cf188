from gpx.v2 import call_pb2 as _call_pb2
from gpx.v2 import component_pb2 as _component_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class KernelExpr(_message.Message):
    __slots__ = ("dim", "terms", "products")
    DIM_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    PRODUCTS_FIELD_NUMBER: _ClassVar[int]
    dim: int
    terms: _containers.RepeatedCompositeFieldContainer[Term]
    products: _containers.RepeatedCompositeFieldContainer[Product]
    def __init__(self, dim: _Optional[int] = ..., terms: _Optional[_Iterable[_Union[Term, _Mapping]]] = ..., products: _Optional[_Iterable[_Union[Product, _Mapping]]] = ...) -> None: ...

class Term(_message.Message):
    __slots__ = ("info", "options", "columns", "address")
    INFO_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    info: _component_pb2.Info
    options: _containers.RepeatedCompositeFieldContainer[_component_pb2.Setting]
    columns: _containers.RepeatedScalarFieldContainer[int]
    address: str
    def __init__(self, info: _Optional[_Union[_component_pb2.Info, _Mapping]] = ..., options: _Optional[_Iterable[_Union[_component_pb2.Setting, _Mapping]]] = ..., columns: _Optional[_Iterable[int]] = ..., address: _Optional[str] = ...) -> None: ...

class Product(_message.Message):
    __slots__ = ("factors",)
    FACTORS_FIELD_NUMBER: _ClassVar[int]
    factors: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, factors: _Optional[_Iterable[int]] = ...) -> None: ...

class Hyper(_message.Message):
    __slots__ = ("value", "min", "max", "fixed", "given")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    GIVEN_FIELD_NUMBER: _ClassVar[int]
    value: float
    min: float
    max: float
    fixed: bool
    given: bool
    def __init__(self, value: _Optional[float] = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., fixed: _Optional[bool] = ..., given: _Optional[bool] = ...) -> None: ...

class OpenRequest(_message.Message):
    __slots__ = ("component", "options", "dim")
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    DIM_FIELD_NUMBER: _ClassVar[int]
    component: str
    options: _containers.RepeatedCompositeFieldContainer[_component_pb2.Setting]
    dim: int
    def __init__(self, component: _Optional[str] = ..., options: _Optional[_Iterable[_Union[_component_pb2.Setting, _Mapping]]] = ..., dim: _Optional[int] = ...) -> None: ...

class FeaturesRequest(_message.Message):
    __slots__ = ("count", "key")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    count: int
    key: int
    def __init__(self, count: _Optional[int] = ..., key: _Optional[int] = ...) -> None: ...

class Basis(_message.Message):
    __slots__ = ("degree", "amplitudes", "slopes", "offsets")
    DEGREE_FIELD_NUMBER: _ClassVar[int]
    AMPLITUDES_FIELD_NUMBER: _ClassVar[int]
    SLOPES_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    degree: int
    amplitudes: _containers.RepeatedScalarFieldContainer[float]
    slopes: _call_pb2.Matrix
    offsets: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, degree: _Optional[int] = ..., amplitudes: _Optional[_Iterable[float]] = ..., slopes: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., offsets: _Optional[_Iterable[float]] = ...) -> None: ...

class ExpectRequest(_message.Message):
    __slots__ = ("first", "second")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: UncertainBlock
    second: UncertainBlock
    def __init__(self, first: _Optional[_Union[UncertainBlock, _Mapping]] = ..., second: _Optional[_Union[UncertainBlock, _Mapping]] = ...) -> None: ...

class UncertainBlock(_message.Message):
    __slots__ = ("params", "mean", "root", "points")
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    params: _containers.RepeatedScalarFieldContainer[float]
    mean: _containers.RepeatedScalarFieldContainer[float]
    root: _call_pb2.Matrix
    points: _call_pb2.Matrix
    def __init__(self, params: _Optional[_Iterable[float]] = ..., mean: _Optional[_Iterable[float]] = ..., root: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., points: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...

class Expectations(_message.Message):
    __slots__ = ("diagonal", "mean", "cross", "covariance")
    DIAGONAL_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    CROSS_FIELD_NUMBER: _ClassVar[int]
    COVARIANCE_FIELD_NUMBER: _ClassVar[int]
    diagonal: float
    mean: _containers.RepeatedScalarFieldContainer[float]
    cross: _call_pb2.Matrix
    covariance: _call_pb2.Matrix
    def __init__(self, diagonal: _Optional[float] = ..., mean: _Optional[_Iterable[float]] = ..., cross: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ..., covariance: _Optional[_Union[_call_pb2.Matrix, _Mapping]] = ...) -> None: ...
