"""Times SQL expressions in Polars, written by hand, and in Spark's SQLTransformer: time_expressions.py DIR."""

import sys
from functools import partial

import polars as pl
from pyspark.ml import PipelineModel
from pyspark.sql import SparkSession

import time_polars
import time_pyspark
from timing import SMALL_ROWS, report, workloads

v0, v1, v2, v3, x, gaps, c = map(pl.col, ["v0", "v1", "v2", "v3", "x", "gaps", "c"])
EXPRESSIONS = {
    "expr-ratio": v0 / (v1 + 0.1),
    "expr-polynomial": v0 * v1 + v2 * v2 * 0.5 - v3 / 3,
    "expr-case": pl.when((v0 > 2) & (v1 < 3)).then(v0 * v1).when(v2 > 2.5).then(v2).otherwise(0),
    "expr-nulls": (gaps.fill_null(50) - x).abs().sqrt(),
    "expr-text": pl.concat_str(c.str.slice(0, 3).str.to_uppercase(), pl.lit("-"), c),
}


def main(folder: str) -> None:
    chosen = [w for w in workloads(folder) if w["name"] in EXPRESSIONS]
    path = f"{folder}/scalars.parquet"
    time_polars.EXPRESSIONS.update(EXPRESSIONS)
    for workload in chosen:
        time_polars.time_expression(workload["name"], pl.read_parquet(path))

    builder = SparkSession.builder.master("local[*]").config("spark.driver.host", "127.0.0.1")
    spark = builder.config("spark.ui.enabled", "false").config("spark.driver.memory", "2g").getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for workload in chosen:
        name = workload["name"]
        table = spark.read.parquet(path).select(*set(EXPRESSIONS[name].meta.root_names())).cache()
        run = partial(time_pyspark.transform, PipelineModel([time_pyspark.build(s) for s in workload["stages"]]))
        report(name, "spark", table.count(), partial(run, table), time_pyspark.digest)
        report(f"{name}/small", "spark", 1, partial(run, table.limit(SMALL_ROWS).cache()))
        spark.catalog.clearCache()
    spark.stop()


if __name__ == "__main__":
    main(sys.argv[1])
