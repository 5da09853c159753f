"""Times, and columns that are served in another type, give on a cluster what they give from a file."""

import json
import subprocess

import pyarrow.parquet as pq
import pytest
from pyspark.errors import PythonException

from stagecraft_spark import StagecraftError

STAGES = [
    ("hour", {"inputCol": "instant", "outputCol": "hour"}),
    ("hour", {"inputCol": "clock", "outputCol": "clockHour"}),
    ("hour", {"inputCol": "instant", "outputCol": "utcHour", "timeZone": "UTC"}),
    ("parseTimestamp", {"inputCol": "text", "outputCol": "parsed", "layout": "2006-01-02 15:04:05"}),
    ("StringIndexer", {"inputCol": "code", "outputCol": "index"}),
]
RESULTS = ["hour", "clockHour", "utcHour", "parsed", "index"]


@pytest.fixture
def in_zone(spark):
    before = spark.conf.get("spark.sql.session.timeZone")
    yield lambda zone: spark.conf.set("spark.sql.session.timeZone", zone)
    spark.conf.set("spark.sql.session.timeZone", before)


def times(spark, instant="timestamp", clock="timestamp_ntz", code="7"):
    return spark.range(1, numPartitions=1).selectExpr(
        f"cast('2025-07-01 22:45:00Z' as {instant}) instant",
        f"{clock}'2025-03-09 02:30:00' clock",
        "'2025-03-09 02:30:00' text",
        f"{code} code",
    )


def from_file(binary, model, table, folder):
    model.saveModelFile(folder / "model.json")
    pq.write_table(table.toArrow(), folder / "in.parquet")
    command = [binary, "transform", "model.json", "in.parquet", "--select", ",".join(RESULTS), "-o", "out.parquet"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return pq.read_table(folder / "out.parquet").to_pylist()


@pytest.mark.parametrize(
    ("zone", "recorded"), [("+05:30", "+05:30"), ("GMT+8", "+08:00"), ("PST", "America/Los_Angeles"), ("Z", "UTC")]
)
def test_a_fit_records_the_sessions_zone(spark, binary, estimator, in_zone, tmp_path, zone, recorded):
    in_zone(zone)
    table = times(spark)
    model = estimator(*STAGES, selectCols=RESULTS).fit(table)
    results = model.transform(table)
    sparks = table.selectExpr("hour(instant)", "2", "22", "to_timestamp(text)", "0d").collect()
    assert results.collect() == sparks

    in_zone("UTC")
    assert from_file(binary, model, table, tmp_path) == model.transform(table).toArrow().to_pylist()
    assert model.transform(table).collect() == sparks
    stages = json.loads((tmp_path / "model.json").read_text())["stages"]
    assert [stage["params"].get("timeZone") for stage in stages] == [recorded, recorded, "UTC", recorded, None]


def test_a_served_column_is_converted_or_refused(spark, binary, estimator, in_zone, tmp_path):
    in_zone("UTC")
    model = estimator(*STAGES, selectCols=RESULTS).fit(times(spark))
    expected = model.transform(times(spark)).toArrow().to_pylist()
    for code in "7d", "7L", "7.0bd":
        assert model.transform(times(spark, code=code)).toArrow().to_pylist() == expected
        assert from_file(binary, model, times(spark, code=code), tmp_path) == expected

    for served, message in [
        (times(spark, clock="timestamp"), "fitted on times without one"),
        (times(spark, instant="timestamp_ntz"), "fitted on times with one"),
    ]:
        with pytest.raises(StagecraftError, match=message):
            model.transform(served)
        with pytest.raises(subprocess.CalledProcessError) as failure:
            from_file(binary, model, served, tmp_path)
        assert message in failure.value.stderr
    with pytest.raises(PythonException, match=r"7\.5"):
        model.transform(times(spark, code="7.5d")).collect()
