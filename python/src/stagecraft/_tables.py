"""Turns what scikit-learn passes into Arrow, and a worker's reply into a matrix."""

import sys
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from ._worker import OPAQUE


class MatrixParts(NamedTuple):
    """A worker's MATRIX: each row's count of entries, their slots, and their values."""

    counts: bytearray
    slots: bytearray
    values: bytearray


def column_names(data: Any) -> list[str] | None:
    """Return the names of a table's columns, or None for an array or a frame whose columns are numbered."""
    if isinstance(data, pa.Table):
        return list(data.column_names)
    if isinstance(data, pd.DataFrame) or _is_polars(data):
        names = list(data.columns)
        if any(isinstance(name, str) for name in names):
            return [str(name) for name in names]
    return None


def to_arrow(data: Any, names: Sequence[str], wanted: Sequence[str] | None = None) -> pa.Table:
    """Return the wanted columns of a table or a 2-D array, or all. A stage finds a name in any case."""
    folded = {name.casefold() for name in (names if wanted is None else wanted)}
    places = [place for place, name in enumerate(names) if name.casefold() in folded] or [0]  # one keeps the length
    return pa.table([_column(data, place) for place in places], names=[names[place] for place in places])


def without_empty_types(table: pa.Table) -> pa.Table:
    """Make each column that has only nulls fit any type. To pandas, a few rows of missing text are doubles."""
    columns = [pa.nulls(len(c)) if c.null_count == len(c) and c.type != OPAQUE else c for c in table.columns]
    return pa.table(columns, names=table.column_names)


def _column(data: Any, place: int) -> Any:
    if isinstance(data, pa.Table):
        return data.column(place)
    if _is_polars(data):
        return data.to_series(place).to_arrow()
    values = data.iloc[:, place] if isinstance(data, pd.DataFrame) else data[:, place]
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Such as mixed objects. It is an error only if a stage reads the column.
        return pa.nulls(len(values), OPAQUE)


def _is_polars(data: Any) -> bool:
    return "polars" in sys.modules and isinstance(data, sys.modules["polars"].DataFrame)


def target_forms(y: Any) -> list[pa.Array]:
    """Return y as it is and, if it has two classes, as 0 and 1 in their sorted order. Only a 1-D y has forms."""
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values.ravel()
    if values.ndim != 1:
        return []
    forms = [_column(values[:, np.newaxis], 0)]
    if pa.types.is_string(forms[0].type) or pa.types.is_boolean(forms[0].type):
        classes = forms[0].drop_null().unique().sort()
        if len(classes) == 2:
            forms.append(pc.index_in(forms[0], classes))
    return forms


def gather(messages: Iterable[bytes]) -> MatrixParts:
    """Join the batches of a worker's MATRIX. A bytearray grows in place, so nothing is held twice."""
    parts = MatrixParts(bytearray(), bytearray(), bytearray())
    for part, message in zip(cycle(parts), messages):
        part.extend(message)
    return parts


def to_csr(parts: MatrixParts, rows: int, width: int) -> Any:
    """Return the matrix of a whole reply. It stores no zeros."""
    counts, slots, values = parts
    data = np.frombuffer(values, np.float64)
    starts = np.zeros(rows + 1, np.int32 if len(data) < 2**31 else np.int64)
    np.cumsum(np.frombuffer(counts, np.int32), out=starts[1:])
    return scipy.sparse.csr_matrix((data, np.frombuffer(slots, np.int32), starts), shape=(rows, width))
