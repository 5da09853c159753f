"""Write the Parquet files that the tests read, with the programs that users write them with.

Run it in this directory. It needs PySpark, Polars, pandas, pyarrow and DuckDB.
"""

import datetime as dt
import shutil
import tempfile
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.feature import StringIndexer, VectorAssembler
from pyspark.ml.linalg import Matrices, Vectors
from pyspark.sql import DataFrame, SparkSession

EVERYDAY = pa.table(
    {
        "id": [1, None, -(2**63)],
        "x": [1.5, None, -0.25],
        "name": ["Zoë", None, ""],
        "flag": [True, None, False],
        "day": [dt.date(2024, 2, 29), None, dt.date(1600, 1, 1)],
        "at": pa.array(
            [dt.datetime(2024, 2, 29, 1, 2, 3, 4, dt.UTC), None, dt.datetime(9999, 12, 31, tzinfo=dt.UTC)],
            pa.timestamp("us", "UTC"),
        ),
        "price": pa.array([Decimal("1.25"), None, Decimal("-99999.99")], pa.decimal128(7, 2)),
        "huge": pa.array([Decimal(10**25), None, Decimal(-1)], pa.decimal128(30, 0)),
        "tags": [["a", None], None, []],
        "point": [{"x": 1, "path": [[1, 2], []]}, None, {"x": None, "path": [None]}],
    }
)


def counting(rows: int) -> pa.Table:
    """Return a table whose values follow from the row number, so that a test can work them out."""
    numbers = [None if i % 7 == 3 else i for i in range(rows)]
    return pa.table(
        {
            "n": pa.array(numbers, pa.int64()),
            "u": pa.array([2**32 - 1 - i * 10**7 for i in range(rows)], pa.uint32()),
            "half": [None if n is None else n / 2 for n in numbers],
            "even": [None if n is None else n % 2 == 0 for n in numbers],
            "word": [None if n is None else f"w{n // 3}" for n in numbers],
            "label": [None if n is None else f"a rather long label {n % 4}" for n in numbers],
            "upto": [None if n is None else list(range(n % 5)) for n in numbers],
        }
    )


def write_restored_types() -> None:
    """Write the types that only the Arrow schema, or pandas' metadata, tells of."""
    pl.DataFrame({"big": pl.Series([2**100, 1], dtype=pl.Int128), "n": [1, 2]}).write_parquet("int128-polars.parquet")
    sizes = pd.Categorical(["hi", None, "lo"], ["lo", "mid", "hi"], ordered=True)
    pd.DataFrame({"size": sizes}, pd.RangeIndex(1, 4, name="id")).to_parquet("index-pandas.parquet")
    chunks = [pa.array(values).dictionary_encode() for values in (["a", "b"], ["c", None, "a"])]
    pq.write_table(pa.table({"x": pa.chunked_array(chunks)}), "outgrown-categories.parquet")
    pairs = pa.array([[1, 2], None, [3, None]], pa.list_(pa.int32(), 2))
    tensors = pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.int32(), [2]), pairs)
    pq.write_table(pa.table({"x": tensors}), "null-tensor.parquet")


def write_with_python() -> None:
    write_restored_types()
    pl.DataFrame(EVERYDAY).with_columns(pl.col("name").cast(pl.Categorical)).write_parquet("everyday-polars.parquet")
    EVERYDAY.to_pandas(types_mapper=pd.ArrowDtype).to_parquet("everyday-pandas.parquet")
    duckdb.from_arrow(EVERYDAY).write_parquet("everyday-duckdb.parquet")
    pd.DataFrame(
        {
            "paris": pd.to_datetime(["2024-07-01 12:00"]).tz_localize("Europe/Paris").as_unit("ns"),
            "naive": pd.to_datetime(["2024-07-01 12:00"]).as_unit("ms"),
            "wait": pd.to_timedelta(["90s"]).as_unit("ms"),
            "kind": pd.Categorical(["cat"]),
            "nothing": [None],
        }
    ).to_parquet("types-pandas.parquet")

    table = counting(200)
    small_pages = {
        "data_page_size": 400,
        "write_batch_size": 70,
        "write_statistics": False,
        "store_schema": False,
    }
    for codec in ("none", "gzip", "brotli", "zstd", "lz4"):
        pq.write_table(table, f"counting-{codec}.parquet", compression=codec, **small_pages)
    pq.write_table(table, "counting-fallback.parquet", dictionary_pagesize_limit=100, row_group_size=150, **small_pages)
    encodings = {
        "n": "DELTA_BINARY_PACKED",
        "u": "DELTA_BINARY_PACKED",
        "half": "BYTE_STREAM_SPLIT",
        "even": "RLE",
        "word": "DELTA_BYTE_ARRAY",
        "label": "DELTA_LENGTH_BYTE_ARRAY",
    }
    pq.write_table(
        table,
        "counting-v2.parquet",
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding=encodings,
        **small_pages,
    )
    pl.DataFrame(table).write_parquet("counting-polars.parquet", data_page_size=400, statistics=False)
    duckdb.from_arrow(table).query("t", "copy t to 'counting-duckdb.parquet' (parquet_version v2)")


def save(frame: DataFrame, name: str, codec: str = "snappy") -> None:
    with tempfile.TemporaryDirectory() as folder:
        frame.coalesce(1).write.mode("overwrite").parquet(folder, compression=codec)
        shutil.copyfile(next(Path(folder).glob("*.parquet")), name)


def write_with_spark(spark: SparkSession) -> None:
    everyday = spark.createDataFrame(EVERYDAY)
    save(everyday, "everyday-spark.parquet")
    save(spark.read.parquet("counting-none.parquet"), "counting-spark-lz4.parquet", "lz4")

    cities = spark.createDataFrame([("Oslo", 1.0), ("Rome", 0.0), ("Oslo", 2.0)], "city string, age double")
    indexed = StringIndexer(inputCol="city", outputCol="index").fit(cities).transform(cities)
    assembled = VectorAssembler(inputCols=["index", "age"], outputCol="features").transform(indexed)
    save(assembled.withMetadata("age", {"comment": "in years"}), "attributes-spark.parquet")

    nested = spark.createDataFrame(
        [
            (
                Vectors.sparse(5, [1], [2.0]),
                Matrices.dense(1, 2, [3.0, 4.0]),
                {0: {1.5: 7}, 1: {}},
                [[1], []],
                [(1,)],
            ),
            (None, None, None, None, None),
            (Vectors.dense(1.0, 2.0), None, {}, [], []),
        ],
        ["vector", "matrix", "maps", "lists", "records"],
    )
    required = "filter(transform({0}, x -> coalesce(x, {1})), x -> true) as {0}"  # elements that cannot be null
    nested = nested.selectExpr(
        "vector",
        "matrix",
        "maps",
        required.format("lists", "array()"),
        required.format("records", "struct(0L as _1)"),
    )
    save(nested, "nested-spark.parquet")
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    save(nested, "nested-spark-legacy.parquet")
    save(everyday, "everyday-spark-legacy.parquet")
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "false")

    sales = spark.createDataFrame([(1, 2023, "a/b c"), (2, 2024, None)], "id long, year int, shop string")
    sales.coalesce(1).write.mode("overwrite").partitionBy("year", "shop").parquet("partitioned")
    for checksum in Path("partitioned").rglob(".*.crc"):
        checksum.unlink()
    for part in list(Path("partitioned").rglob("*.parquet")):
        part.rename(part.with_name("part-0.parquet"))

    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
    save(spark.sql("select date'0001-01-01' as early, date'1582-10-15' as late"), "julian-spark.parquet")


if __name__ == "__main__":
    write_with_python()
    write_with_spark(
        SparkSession.builder.master("local[1]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.session.timeZone", "UTC")
        .getOrCreate()
    )
