"""Write the Arrow files that the tests read. Run it in this directory, with Polars, pandas and pyarrow."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa

EVERYDAY = pa.table(
    {
        "id": [1, None, 3],
        "text": ["longer than a view can hold", None, "Zoë"],
        "kind": pa.array(["cat", None, "dog"]).dictionary_encode(),
        "flag": [True, None, False],
        "day": [dt.date(2024, 2, 29), None, dt.date(9999, 12, 31)],
        "price": pa.array([Decimal("1.25"), None, Decimal("-0.5")], pa.decimal128(7, 2)),
        "tags": [["a", None], None, []],
        "point": [{"x": 1.5}, None, {"x": None}],
    }
)


def write_deltas() -> None:
    """Write a stream whose dictionary grows and is then replaced."""
    schema = pa.schema({"kind": pa.dictionary(pa.int8(), pa.string())})
    with pa.ipc.new_stream("deltas.arrows", schema, options=pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)) as out:
        for index, values in ((0, ["a"]), (1, ["a", "b"]), (0, ["c"])):
            out.write_batch(
                pa.record_batch([pa.DictionaryArray.from_arrays(pa.array([index], "int8"), values)], schema)
            )


def write_rare() -> None:
    """Write the layouts that few programs use."""
    members = [pa.array([1, 2]), pa.array(["a", "b"])]
    table = pa.table(
        {
            "sparse": pa.UnionArray.from_sparse(pa.array([0, 1], "int8"), members),
            "dense": pa.UnionArray.from_dense(pa.array([1, 0], "int8"), pa.array([1, 0], "int32"), members),
            "runs": pa.RunEndEncodedArray.from_arrays(pa.array([2], "int32"), ["z"]),
            "view": pa.array([[1, 2], None], pa.list_view(pa.int64())),
        }
    )
    with pa.ipc.new_file("rare.arrow", table.schema) as out:
        out.write_table(table)


if __name__ == "__main__":
    frame = pl.DataFrame(EVERYDAY)
    frame.lazy().sink_ipc("everyday-polars.arrow")
    frame.write_ipc_stream("everyday-polars-zstd.arrows", compression="zstd")
    EVERYDAY.to_pandas(types_mapper=pd.ArrowDtype).to_feather("everyday-pandas-lz4.arrow")
    before_1_0 = pa.ipc.IpcWriteOptions(use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4)
    with pa.ipc.new_stream("everyday-legacy.arrows", EVERYDAY.schema, options=before_1_0) as stream:
        stream.write_table(EVERYDAY, max_chunksize=2)
    pl.DataFrame({"big": pl.Series([2**100, 1], dtype=pl.Int128), "n": [1, 2]}).write_ipc("int128-polars.arrow")
    write_deltas()
    write_rare()
