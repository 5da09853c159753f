"""Times Stagecraft and its peers on a local cluster: time_cluster.py BINARY DATA_DIR [WORKLOAD...].

It prints lines of 'workload peer ns-per-row'. The input is cached and the output discarded. The
arrow-floor is Spark moving the same columns to and from Arrow, with no work done on them.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyspark
from pyspark.ml import Pipeline, feature
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.functions import pandas_udf

sys.path.insert(0, str(Path(__file__).parents[2] / "python" / "src"))

from stagecraft_spark import StagecraftEstimator

Stages = list[tuple[str, dict[str, Any]]]
Job = Callable[[], DataFrame]

ROUNDS = 3
BATCH_ROWS = 10_000  # Spark's default
COMPARED_ROWS = 2_000


def columns(pattern: str, count: int) -> list[str]:
    return [pattern.format(i) for i in range(count)]


NUMBERS, FILLED = columns("n{}", 6), columns("n{}i", 6)
LABELS, INDEXES, HOT = columns("c{}", 4), columns("c{}i", 4), columns("c{}o", 4)

SPLIT: Stages = [("bench.split", {"inputCol": "words", "outputCol": "parts"})]
TEXT: Stages = [
    ("Tokenizer", {"inputCol": "text", "outputCol": "words"}),
    ("StopWordsRemover", {"inputCol": "words", "outputCol": "kept"}),
    ("HashingTF", {"inputCol": "kept", "outputCol": "tf"}),
    ("IDF", {"inputCol": "tf", "outputCol": "features"}),
]
TABULAR: Stages = [
    ("Imputer", {"inputCols": NUMBERS, "outputCols": FILLED}),
    ("VectorAssembler", {"inputCols": FILLED, "outputCol": "nv"}),
    ("StandardScaler", {"inputCol": "nv", "outputCol": "ns", "withMean": True}),
    ("StringIndexer", {"inputCols": LABELS, "outputCols": INDEXES, "handleInvalid": "keep"}),
    ("OneHotEncoder", {"inputCols": INDEXES, "outputCols": HOT}),
    ("VectorAssembler", {"inputCols": ["ns", *HOT], "outputCol": "features"}),
]

# For each table: its stages, the columns that are kept, and those that each pass of the fit reads.
WORKLOADS: dict[str, tuple[Stages, list[str], list[list[str]]]] = {
    "split": (SPLIT, ["words", "parts"], []),
    "text": (TEXT, ["features"], [["text"]]),
    "tabular": (TABULAR, ["features"], [NUMBERS + LABELS, NUMBERS]),
}


def drain(rows: DataFrame) -> None:
    rows.write.format("noop").mode("overwrite").save()


def stagecraft(table: DataFrame, binary: str, stages: Stages, kept: list[str]) -> Job:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pipeline.json")
        file.write_text(json.dumps({"format": 1, "stages": [{"kind": k, "params": p} for k, p in stages]}))
        estimator = StagecraftEstimator(binary, file, selectCols=kept)
    return lambda: estimator.fit(table).transform(table)


def split_in_pandas(table: DataFrame) -> Job:
    def split(words: pd.Series) -> pd.Series:
        return words.str.split(";")

    udf = pandas_udf(split, "array<string>")  # type: ignore[call-overload]
    return lambda: table.withColumn("parts", udf("words"))


def spark_ml(table: DataFrame, stages: Stages, kept: list[str]) -> Job:
    pipeline = Pipeline(stages=[getattr(feature, kind)(**params) for kind, params in stages])
    return lambda: pipeline.fit(table).transform(table).select(kept)


def arrow_floor(table: DataFrame, passes: list[list[str]], sample: DataFrame) -> Job:
    """Sends each pass's columns to Python, and then the table, for which it returns rows of the sample."""
    (canned,) = sample.toArrow().combine_chunks().to_batches()

    def discard(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch({"rows": [sum(batch.num_rows for batch in batches)]})

    def replay(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (canned.slice(0, batch.num_rows) for batch in batches)

    def job() -> DataFrame:
        for read in passes:
            table.select(read).mapInArrow(discard, "rows long").collect()
        return table.mapInArrow(replay, sample.schema)

    return job


def check_agreement(ours: DataFrame, theirs: DataFrame) -> None:
    if ours.dtypes != theirs.dtypes:
        sys.exit(f"the columns differ: {ours.dtypes} and {theirs.dtypes}")
    for our_row, their_row in zip(ours.take(COMPARED_ROWS), theirs.take(COMPARED_ROWS), strict=True):
        if "features" in our_row:
            agree = np.allclose(our_row.features.toArray(), their_row.features.toArray(), rtol=1e-9, atol=1e-9)
        else:
            agree = our_row == their_row
        if not agree:
            sys.exit(f"the rows differ: {our_row} and {their_row}")


def measure(name: str, table: DataFrame, binary: str) -> None:
    stages, kept, passes = WORKLOADS[name]
    rows = table.count()
    peer = "pandas-udf" if name == "split" else "spark"
    theirs = split_in_pandas(table) if name == "split" else spark_ml(table, stages, kept)
    ours = stagecraft(table, binary, stages, kept)
    result = ours()
    check_agreement(result, theirs())
    jobs = {"stagecraft": ours, peer: theirs, "arrow-floor": arrow_floor(table, passes, result.limit(BATCH_ROWS))}
    seconds: dict[str, list[float]] = {who: [] for who in jobs}
    for _ in range(1 + ROUNDS):  # in turns, so that all meet the same noise; the first warms up
        for who, job in jobs.items():
            start = time.perf_counter()
            drain(job())
            seconds[who].append(time.perf_counter() - start)
    for who, times in seconds.items():
        print(f"cluster-{name} {who} {statistics.median(times[1:]) / rows * 1e9:.1f}", flush=True)
        print(f"cluster-{name} {who}: seconds", *(f"{t:.2f}" for t in times), file=sys.stderr)


def main(binary: str, folder: str, *names: str) -> None:
    home = Path(pyspark.__file__).parent
    os.environ.update(
        SPARK_HOME=str(home), SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13", PYSPARK_PYTHON=sys.executable
    )
    spark = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate()
    )
    executor_files = home / "work" / spark.sparkContext.applicationId
    try:
        for name in names or WORKLOADS:
            table = spark.read.parquet(str(Path(folder, f"{name}.parquet"))).cache()
            measure(name, table, binary)
            table.unpersist()
    finally:
        spark.stop()
        shutil.rmtree(executor_files)


if __name__ == "__main__":
    main(*sys.argv[1:])
