"""Make the files to describe, and time Polars' describe and DuckDB's SUMMARIZE on them: time_describe.py DIR."""

import sys
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from make_data import scalars, tabular
from timing import report, workloads


def make(folder: str) -> None:
    rng = np.random.default_rng(1)
    tables = {
        "tabular": tabular(rng, 2_000_000, 0.05),
        "scalars": scalars(rng, 1_000_000),
        "labels": pl.DataFrame({"c": [f"user-{n:x}" for n in rng.integers(0, 2**20, 2_000_000) * 2654435761 % 2**32]}),
    }
    for name, table in tables.items():
        table.write_csv(f"{folder}/describe-{name}.csv")
        table.write_parquet(f"{folder}/describe-{name}.parquet", compression="snappy", row_group_size=len(table) // 16)


def polars_digest(doubles: list[str], summary: pl.DataFrame) -> list[float]:
    """The sum of the means of the doubles, and the number of values."""
    rows = {row.pop("statistic"): row for row in summary.to_dicts()}
    return [sum(rows["mean"][c] for c in doubles), sum(map(float, rows["count"].values()))]


def duckdb_digest(summary: pl.DataFrame) -> list[float]:
    return [sum(map(float, summary.filter(column_type="DOUBLE")["avg"]))]


def time_file(name: str, path: str) -> None:
    scan = partial(pl.scan_csv if path.endswith(".csv") else pl.scan_parquet, path)
    doubles = [column for column, kind in scan().collect_schema().items() if kind == pl.Float64]
    rows = scan().select(pl.len()).collect().item()
    report(name, "polars", rows, lambda: scan().describe(), partial(polars_digest, doubles))
    report(name, "polars", rows, lambda: scan().collect().describe())  # the faster of the two counts
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    report(name, "duckdb", rows, lambda: db.sql(f"summarize from '{path}'").pl(), duckdb_digest)


def main(folder: str) -> None:
    if not Path(folder, "describe-labels.parquet").exists():
        make(folder)
    for workload in workloads(folder):
        if workload["name"].startswith("describe-"):
            time_file(workload["name"], f"{folder}/{workload['name']}")


if __name__ == "__main__":
    main(sys.argv[1])
