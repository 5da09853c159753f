import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

from conftest import APP
from stagecraft_spark import StagecraftError, StagecraftModel

OBEY = ("test.obey", {"inputCol": "order", "outputCol": "done"})
ROWS = 12000


def orders(spark, order):
    """Two partitions, with the order in the second batch of the second."""
    ids = spark.range(0, ROWS, numPartitions=2)
    return ids.withColumn("order", F.when(F.col("id") == 9000, order).otherwise("rest"))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def running_workers(spark):
    """Return the process ids of this application's workers."""
    listing = subprocess.run(["ps", "-Aww", "-o", "pid=,args="], capture_output=True, text=True, check=True).stdout
    mark = spark.sparkContext.applicationId
    return [line.split()[0] for line in listing.splitlines() if mark in line and " worker " in line]


def test_prints_do_not_reach_the_stream(spark, model):
    table = orders(spark, "print")
    assert model(OBEY, selectCols=["id", "done"]).transform(table).collect() == table.collect()


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("fail", r'partition 1: .*stage 1 \(test\.obey\), row 3001, column "order", value "fail": told to fail'),
        ("die", "partition 1: the worker was ended by signal 9"),
        ("exit", "partition 1: the worker exited with status 0 before it had finished"),
    ],
)
def test_failures_reach_the_driver(spark, model, estimator, order, message):
    with pytest.raises(PythonException, match=message):
        model(OBEY).transform(orders(spark, order)).collect()
    with pytest.raises(PythonException, match=message):
        estimator(OBEY, ("StringIndexer", {"inputCol": "done", "outputCol": "i"})).fit(orders(spark, order))


def test_killed_transform_is_retried_and_loses_no_row(spark, model, tmp_path):
    table = orders(spark, f"die-once {tmp_path / 'died'}")
    assert model(OBEY, selectCols=["id", "done"]).transform(table).collect() == table.collect()
    assert (tmp_path / "died").exists()


def test_killed_fit_is_retried_and_counts_no_row_twice(spark, estimator, tmp_path):
    stages = OBEY, ("test.sequence", {"inputCol": "id"}), ("StringIndexer", {"inputCol": "done", "outputCol": "i"})
    estimator(*stages).fit(orders(spark, f"die-once {tmp_path / 'died'}")).saveModelFile(tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["stages"][1]["state"] == list(range(ROWS))
    assert (tmp_path / "died").exists()


def test_limit_leaves_no_process(spark, model):
    endless = spark.range(0, 10**12, numPartitions=2).withColumn("order", F.lit("rest"))
    assert model(OBEY).transform(endless).limit(2).collect() == [(0, "rest", "rest"), (1, "rest", "rest")]
    wait_until(lambda: not running_workers(spark))


def test_cancelling_ends_a_function_that_hangs(spark, model, tmp_path):
    result = model(OBEY).transform(orders(spark, f"hang {tmp_path / 'hanging'}"))
    with ThreadPoolExecutor() as pool:
        job = pool.submit(result.collect)
        try:
            wait_until((tmp_path / "hanging").exists)
            assert running_workers(spark)
        finally:
            spark.sparkContext.cancelAllJobs()
        assert "cancel" in str(job.exception())
    wait_until(lambda: not running_workers(spark))


def test_binary_for_another_platform(spark, binary, pipeline_file, tmp_path):
    (tmp_path / "main.go").write_text("package main\n\nfunc main() {}\n")
    foreign = tmp_path / "foreign"
    build = ["go", "build", "-o", foreign, tmp_path / "main.go"]
    subprocess.run(build, cwd=APP, env=os.environ | {"GOOS": "plan9", "GOARCH": "amd64"}, check=True)
    with pytest.raises(StagecraftError, match=r"not built for the driver.*CGO_ENABLED=0 GOOS=\w+ GOARCH=\w+"):
        StagecraftModel(foreign, pipeline_file(OBEY))
    with pytest.raises(PythonException, match="not built for this executor"):
        StagecraftModel(foreign, pipeline_file(OBEY), driverBinary=binary).transform(orders(spark, "rest")).collect()


def test_other_files_are_not_mistaken_for_the_binary(pipeline_file, tmp_path):
    script = tmp_path / "script"
    with pytest.raises(StagecraftError, match="No such file"):
        StagecraftModel(script, pipeline_file(OBEY))
    script.write_text("#!/bin/sh\necho hello\n")
    with pytest.raises(StagecraftError, match=r"chmod \+x"):
        StagecraftModel(script, pipeline_file(OBEY))
    script.chmod(0o700)
    with pytest.raises(StagecraftError, match=r"(?s)must call cli\.Main.*hello"):
        StagecraftModel(script, pipeline_file(OBEY))
