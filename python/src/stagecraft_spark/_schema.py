"""Converts between Spark's columns and the Arrow columns that a worker knows."""

import json
from collections.abc import Callable, Sequence

import pyarrow as pa
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type

from stagecraft._worker import OPAQUE

_ATTRIBUTES = "ml_attr"

# Spark has no unsigned integers.
_SPARK_TYPES: dict[pa.DataType, T.DataType] = {
    pa.uint8(): T.ShortType(),
    pa.uint16(): T.IntegerType(),
    pa.uint32(): T.LongType(),
    pa.uint64(): T.DecimalType(20, 0),
    to_arrow_type(VectorUDT()): VectorUDT(),
}


def describe(schema: T.StructType) -> bytes:
    """Return a table's schema as a worker reads it."""
    fields = []
    for field in schema:
        stored = to_arrow_type(field.dataType) if carrier(field.dataType) == field.dataType else OPAQUE
        attributes = field.metadata.get(_ATTRIBUTES)
        fields.append(pa.field(field.name, stored, metadata=attributes and {_ATTRIBUTES: json.dumps(attributes)}))
    return bytes(pa.schema(fields).serialize())


def spark_field(field: pa.Field) -> T.StructField:
    """Return Spark's description of a column that a worker writes."""
    attributes = (field.metadata or {}).get(_ATTRIBUTES.encode())
    metadata = {_ATTRIBUTES: json.loads(attributes)} if attributes else {}
    return T.StructField(field.name, _spark_type(field.type), metadata=metadata)


def _spark_type(stored: pa.DataType) -> T.DataType:
    if stored in _SPARK_TYPES:
        return _SPARK_TYPES[stored]
    if pa.types.is_map(stored):
        return T.MapType(_spark_type(stored.key_type), _spark_type(stored.item_type))
    if pa.types.is_list(stored):
        return T.ArrayType(_spark_type(stored.value_type))
    if pa.types.is_struct(stored):
        return T.StructType([spark_field(field) for field in stored])
    return from_arrow_type(stored)


def carrier(kind: T.DataType) -> T.DataType:
    """Return a type that can cross PySpark's Arrow bridge, and casts to and from this one without loss."""
    match kind:
        case T.YearMonthIntervalType() | T.CalendarIntervalType():
            return T.StringType()
        case T.ArrayType():
            return T.ArrayType(carrier(kind.elementType), kind.containsNull)
        case T.MapType():
            return T.MapType(carrier(kind.keyType), carrier(kind.valueType), kind.valueContainsNull)
        case T.StructType():
            names = kind.names if len(set(kind.names)) == len(kind) else _numbered(len(kind))
            return T.StructType([_changed(f, name, carrier(f.dataType)) for f, name in zip(kind, names, strict=True)])
    return kind


def map_in_arrow(
    dataset: DataFrame, columns: Sequence[str], function: Callable[..., object], output: T.StructType
) -> DataFrame:
    """Run mapInArrow on the named columns alone, in that order, whatever their names and types."""
    fields = {field.name: field for field in dataset.schema}
    sent = T.StructType([T.StructField(f"_{i}", carrier(fields[name].dataType)) for i, name in enumerate(columns)])
    carried = T.StructType([_changed(field, field.name, carrier(field.dataType)) for field in output])
    narrow = _convert(dataset, columns, sent) if columns else dataset.select(F.lit(0))
    result = narrow.mapInArrow(function, carried)  # type: ignore[arg-type]
    return result if carried == output else _convert(result, output.names, output)


def _convert(dataset: DataFrame, columns: Sequence[str], to: T.StructType) -> DataFrame:
    """Return the named columns as the fields of a schema. Spark would parse the names, so it never sees them."""
    aliases = _numbered(len(dataset.columns))
    known = {field.name: (F.col(alias), field.dataType) for field, alias in zip(dataset.schema, aliases, strict=True)}
    converted = []
    for name, field in zip(columns, to, strict=True):
        column, kind = known[name]
        column = column if kind == field.dataType else column.cast(field.dataType)
        converted.append(column.alias(field.name, metadata=field.metadata))
    return dataset.toDF(*aliases).select(converted)


def _numbered(count: int) -> list[str]:
    return [f"_{place}" for place in range(count)]


def _changed(field: T.StructField, name: str, kind: T.DataType) -> T.StructField:
    return T.StructField(name, kind, field.nullable, field.metadata)
