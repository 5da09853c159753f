"""Records what real Spark makes of random expressions, for TestExpressionsAgreeWithSpark.

    python generate.py [--seed N] [--count N] [--out DIR]

It needs PySpark 4 and Java 17. To try other expressions than the recorded ones, give a new seed and
folder, and run `go test ./feature -run AgreeWithSpark -sql DIR`.
"""

import argparse
import gzip
import json
import logging
import random
import re
import shutil
import tempfile
from pathlib import Path

from grammar import COLUMNS, EDGES, FORMS, LEAVES
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

ROWS = len(COLUMNS["i"][1])


def expression(rng: random.Random, kind: str, depth: int) -> str:
    """Returns a random expression of a kind. Now and then it is of another, to try implicit casts."""
    if kind == "num":
        kind = rng.choice(["int", "int", "real", "real", "dec"])
    if kind in FORMS and rng.random() < 0.05:
        kind = rng.choice(["int", "real", "dec", "text", "numtext", "null"])
    if kind not in FORMS or depth == 0:
        return rng.choice(LEAVES[kind])
    form = rng.choice(FORMS[kind] + FORMS["any"] * (rng.random() < 0.4)).replace("{same}", "{" + kind + "}")
    return re.sub(r"\{(\w+)\}", lambda hole: expression(rng, hole[1], rng.randrange(depth)), form)


def record(spark: SparkSession, rng: random.Random, text: str) -> dict[str, object]:
    """Returns the type and the rows. If some row fails, it gives the outcomes of a few, by their index."""
    select = f"SELECT CAST(({text}) AS STRING), typeof({text}) FROM "
    try:
        query = spark.sql(select + "t")
    except AnalysisException:
        return {"refused": True}
    except Exception:  # a constant that fails, which Spark may find early
        return {"fails": True}
    try:
        rows = query.collect()
        return {"type": rows[0][1], "values": dict(enumerate(row[0] for row in rows))}
    except Exception:  # Spark's errors have many classes
        values, failing = {}, []
    for index in rng.sample(range(ROWS), 2):
        try:
            values[index] = spark.sql(f"{select} t{index}").collect()[0][0]
        except Exception:
            failing.append(index)
    return {"fails": True, "values": values, "failing": failing}


def make_tables(spark: SparkSession, out: Path) -> None:
    """Makes the view t, one of each of its rows, and table.parquet."""
    rows = [
        "(" + ", ".join(f"CAST({values[row]} AS {kind})" for kind, values in COLUMNS.values()) + ")"
        for row in range(ROWS)
    ]
    for name, some in [("t", rows)] + [(f"t{index}", [row]) for index, row in enumerate(rows)]:
        view = spark.sql(f"SELECT * FROM VALUES {', '.join(some)} AS v({', '.join(COLUMNS)})")
        view.createOrReplaceTempView(name)
    with tempfile.TemporaryDirectory() as folder:
        spark.table("t").coalesce(1).write.parquet(folder + "/t")
        shutil.copy(next(Path(folder).glob("t/*.parquet")), out / "table.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1500)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    args = parser.parse_args()
    args.out.mkdir(exist_ok=True)
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("OFF")
    logging.disable()  # PySpark logs each error at length
    make_tables(spark, args.out)
    rng = random.Random(args.seed)
    kinds = [kind for kind, forms in FORMS.items() if kind != "any" for _ in forms]
    cases = [(text, ansi, "UTC") for text in EDGES for ansi in (True, False)]
    for _ in range(args.count):
        text = expression(rng, rng.choice(kinds), rng.choice([1, 1, 2, 3]))
        cases.append((text, rng.random() < 0.65, rng.choice(["UTC", "America/New_York"])))
    lines = []
    for text, ansi, zone in cases:
        spark.conf.set("spark.sql.ansi.enabled", ansi)
        spark.conf.set("spark.sql.session.timeZone", zone)
        lines.append(json.dumps({"expr": text, "ansi": ansi, "zone": zone} | record(spark, rng, text)))
        if len(lines) % 200 == 0 or len(lines) == len(cases):
            (args.out / "cases.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
