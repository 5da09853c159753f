"""Times Polars and DuckDB, each written by hand for the job: time_polars.py DIR."""

import sys
import warnings
from collections.abc import Callable
from functools import partial

import duckdb
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from timing import SMALL_ROWS, report, workloads

NUMBERS = [f"n{i}" for i in range(6)]
LABELS = [f"c{i}" for i in range(4)]
UDF_ROWS = 500_000

warnings.simplefilter("ignore", pl.exceptions.PolarsInefficientMapWarning)

x, gaps, c, day, date, words = map(pl.col, ["x", "gaps", "c", "day", "date", "words"])
EXPRESSIONS = {
    "plus5-chunk": x + 5,
    "split-stock": words.str.split(";"),
    "sqrt": x.sqrt(),
    "log1p": x.log1p(),
    "pow": x.pow(1.5),
    "round": x.round(1, mode="half_away_from_zero"),
    "clip": x.clip(20, 80),
    "cast": x.cast(pl.String),
    "fillNull": gaps.fill_null(0),
    "isNull": gaps.is_null(),
    "lower": c.str.to_lowercase(),
    "upper": c.str.to_uppercase(),
    "trim": c.str.strip_chars(),
    "length": c.str.len_chars(),
    "regexReplace": c.str.replace_all("[aeiou]+", "_"),
    "regexExtract": day.str.extract(r"-(\d+)-", 1),
    "parseDate": day.str.to_date("%Y-%m-%d"),
    "year": date.dt.year(),
    "dayOfYear": date.dt.ordinal_day(),
}
UDFS = {
    "plus5": x.map_elements(lambda v: v + 5, pl.Float64),
    "split": words.map_elements(lambda v: v.split(";"), pl.List(pl.String)),
}


def digest(output: pl.DataFrame) -> list[float]:
    values = output.to_series()
    if values.dtype == pl.List(pl.String):
        values = values.list.join("")
    numbers = values.str.len_bytes() if values.dtype == pl.String else values.to_physical()
    return [float(numbers.cast(pl.Float64).abs().sum())]


def assembled_digest(output: pl.DataFrame) -> list[float]:
    """Returns the digest of the vectors that would hold the numbers, and the indices one-hot encoded."""
    total, by_slot, slot = 0.0, 0.0, 0
    for column in output:
        if column.dtype.is_float():
            size = float(column.abs().sum())
            total, by_slot, slot = total + size, by_slot + size * (slot % 7 + 1), slot + 1
        else:
            weights = (column.cast(pl.Int64) + slot) % 7 + 1
            total, by_slot, slot = total + len(column), by_slot + float(weights.sum()), slot + column.n_unique()
    return [total, by_slot]


def written_digest(read: Callable[[str], pl.DataFrame], path: str, _: object) -> list[float]:
    return digest(read(path))


def time_udf(name: str, table: pl.DataFrame) -> None:
    """It is timed on part of the table, and checked on all."""
    udf = UDFS[name]
    report(name, "polars", UDF_ROWS, partial(table.head(UDF_ROWS).select, udf), lambda _: digest(table.select(udf)))


def time_expression(name: str, table: pl.DataFrame) -> None:
    """Polars has two engines, and the faster one counts."""
    expression = EXPRESSIONS[name]
    report(name, "polars", len(table), partial(table.select, expression), digest)
    report(name, "polars", len(table), partial(table.lazy().select(expression).collect, engine="streaming"))
    report(f"{name}/small", "polars", 1, partial(table.head(SMALL_ROWS).select, expression))


def time_duckdb(path: str, rows: int) -> None:
    """DuckDB keeps only the number of parts, which tells how many bytes they have."""
    db = duckdb.connect()
    db.execute("create table t as from read_parquet(?)", [path])
    [(size,)] = db.sql("select sum(strlen(words)) from t").fetchall()
    count = "select sum(len(split(words, ';'))) from t"
    report("split-stock", "duckdb", rows, lambda: db.sql(count).fetchall(), lambda parts: [size - parts[0][0] + rows])


def fit_indexers(table: pl.DataFrame, labels: list[str]) -> list[pl.Expr]:
    counts = [table.lazy().group_by(c).len().sort(["len", c], descending=[True, False]) for c in labels]
    return [pl.col(c).cast(pl.Enum(n[c])).to_physical() for c, n in zip(labels, pl.collect_all(counts), strict=True)]


def fit_scalers(table: pl.DataFrame, numbers: list[str]) -> list[pl.Expr]:
    means = table.select(pl.col(numbers).mean()).row(0)
    filled = [pl.col(c).fill_null(m) for c, m in zip(numbers, means, strict=True)]
    spreads = table.select(e.std() for e in filled).row(0)
    return [(e - m) / s for e, m, s in zip(filled, means, spreads, strict=True)]


def fit_tabular(table: pl.DataFrame) -> list[pl.Expr]:
    """Polars has no vectors, so it skips one-hot encoding and assembly."""
    return fit_scalers(table, NUMBERS) + fit_indexers(table, LABELS)


FITS: dict[str, Callable[[pl.DataFrame], list[pl.Expr]]] = {
    "tabular": fit_tabular,
    "mostly-null": fit_tabular,
    "1000-columns": lambda table: fit_scalers(table, table.columns),
    "million-labels": lambda table: fit_indexers(table, ["c"]),
    "StringIndexer": lambda table: fit_indexers(table, ["c"]),
}


def time_fit(name: str, table: pl.DataFrame) -> None:
    fit, indexes = FITS[name], name in ("million-labels", "StringIndexer")
    report(name, "polars", len(table), lambda: table.select(fit(table)), digest if indexes else assembled_digest)
    if name == "tabular":
        small = table.head(SMALL_ROWS)
        report("tabular/small", "polars", 1, lambda: small.select(fit(small)))


def tf_idf(table: pl.DataFrame) -> pl.DataFrame:
    """Returns a row for each document and slot, as Polars has no vectors. Its hash is its own."""
    slots = 1 << 18
    tokens = pl.col("text").str.to_lowercase().str.split(" ")
    counts = (
        table.lazy()
        .select(pl.int_range(pl.len(), dtype=pl.UInt32).alias("document"), tokens)
        .explode("text", empty_as_null=False)
        .filter(~pl.col("text").is_in(sorted(ENGLISH_STOP_WORDS)))
        .group_by("document", slot=(pl.col("text").hash() % slots).cast(pl.UInt32))
        .len()
    )
    weight = ((len(table) + 1) / (pl.len().over("slot") + 1)).log()
    return counts.with_columns(value=pl.col("len") * weight).collect()


def time_files(folder: str, table: pl.DataFrame) -> None:
    formats: dict[str, tuple[Callable[[str], pl.DataFrame], Callable[[str], object]]] = {
        "csv": (pl.read_csv, table.write_csv),
        "jsonl": (pl.read_ndjson, table.write_ndjson),
        "parquet": (pl.read_parquet, partial(table.write_parquet, compression="snappy")),
        "arrow": (partial(pl.read_ipc, memory_map=False), table.write_ipc),
    }
    for name, (read, write) in formats.items():
        report(f"read-{name}", "polars", len(table), partial(read, f"{folder}/tabular.{name}"), digest)
        out = f"{folder}/out.{name}"
        report(f"write-{name}", "polars", len(table), partial(write, out), partial(written_digest, read, out))

    columns = [pl.col(c).fill_null(table[c].mean()) for c in NUMBERS]
    columns += [e.cast(pl.Float64) for e in fit_indexers(table, LABELS)]
    query, out = pl.scan_csv(f"{folder}/tabular.csv").select(columns), f"{folder}/out.parquet"
    convert = partial(query.sink_parquet, out, compression="snappy")
    read_last = partial(pl.read_parquet, columns=["c3"])
    report("file", "polars", len(table), convert, partial(written_digest, read_last, out))


def main(folder: str) -> None:
    for workload in workloads(folder):
        name, path = workload["name"], f"{folder}/{workload['table']}.parquet"
        if name in EXPRESSIONS:
            time_expression(name, table := pl.read_parquet(path, columns=EXPRESSIONS[name].meta.root_names()))
            if name == "split-stock":
                time_duckdb(path, len(table))
        elif name in UDFS:
            time_udf(name, pl.read_parquet(path))
        elif name in FITS:
            time_fit(name, pl.read_parquet(path))
        elif name == "text":
            table = pl.read_parquet(path)
            report(name, "polars", len(table), partial(tf_idf, table))
        elif name == "files":
            time_files(folder, pl.read_parquet(path))


if __name__ == "__main__":
    main(sys.argv[1])
