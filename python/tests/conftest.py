"""One cluster of two executor processes, on loopback, serves the whole run."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

from stagecraft_spark import StagecraftEstimator, StagecraftModel

APP = Path(__file__).parent / "app"


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13", PYSPARK_PYTHON=sys.executable)
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "OFF")
        .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")  # starts sooner
        .config("spark.sql.warehouse.dir", str(scratch))
        .config("spark.sql.session.timeZone", "Asia/Tokyo")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.sql.execution.arrow.maxRecordsPerBatch", "2500")
        .config("spark.task.maxFailures", "2")
        .getOrCreate()
    )
    executor_files = Path(os.environ["SPARK_HOME"], "work", session.sparkContext.applicationId)
    yield session
    session.stop()
    shutil.rmtree(executor_files)  # a local cluster leaves them, with a copy of the binary for each executor


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    """The test program, at a path that a shell or a URL would misread."""
    path = tmp_path_factory.mktemp("bin") / "my app #1; $(exit)"
    subprocess.run(["go", "build", "-o", path, "."], cwd=APP, check=True)
    return path


@pytest.fixture
def pipeline_file(tmp_path):
    """Writes stages, each a kind and its params, as a file."""
    numbers = itertools.count()

    def write(*stages):
        path = tmp_path / f"-pipeline {next(numbers)}.json"
        path.write_text(json.dumps({"format": 1, "stages": [{"kind": k, "params": p} for k, p in stages]}))
        return path

    return write


@pytest.fixture
def model(binary, pipeline_file):
    return lambda *stages, **params: StagecraftModel(binary, pipeline_file(*stages), **params)


@pytest.fixture
def estimator(binary, pipeline_file):
    return lambda *stages, **params: StagecraftEstimator(binary, pipeline_file(*stages), **params)
