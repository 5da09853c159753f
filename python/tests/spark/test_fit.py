import json
import random
import subprocess

import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from stagecraft_spark import StagecraftError, StagecraftEstimator, StagecraftModel, _jobs

STAGES = [
    ("Imputer", {"inputCol": "x", "outputCol": "filled"}),
    ("StringIndexer", {"inputCol": "city", "outputCol": "index", "handleInvalid": "skip"}),
    ("test.split", {"inputCol": "words", "outputCol": "parts"}),
    ("CountVectorizer", {"inputCol": "parts", "outputCol": "counts"}),
    ("VectorAssembler", {"inputCols": ["filled", "index"], "outputCol": "v"}),
    ("StandardScaler", {"inputCol": "v", "outputCol": "scaled", "withMean": True}),
]


@pytest.fixture(scope="module")
def table(spark):
    """Five partitions, of which the second is empty."""
    ids = spark.range(0, 15000, numPartitions=5).where("id not between 3000 and 5999")
    return ids.selectExpr(
        "if(id % 11 = 0, null, 1000 + sin(id)) x",
        "if(id % 13 = 0, null, string(int(sqrt(id)) % 9)) city",
        "concat(id % 5, ';', id % 17) words",
    )


def read_model(fitted, folder):
    fitted.saveModelFile(folder / "model.json")
    return (folder / "model.json").read_text()


def within_rounding(text):
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=1e-9))


@pytest.mark.parametrize("fan_in", [_jobs.FAN_IN, 2], ids=["flat", "tree"])
def test_equals_the_fit_on_one_machine_in_one_job_a_pass(
    spark, binary, pipeline_file, table, tmp_path, monkeypatch, fan_in
):
    monkeypatch.setattr(_jobs, "FAN_IN", fan_in)
    pipeline, data, local = pipeline_file(*STAGES), tmp_path / "data.parquet", tmp_path / "local.json"
    pq.write_table(table.toArrow(), data)
    subprocess.run([binary, "fit", pipeline, data, "-o", local], check=True)

    with_unread = table.withColumn("unread", F.raise_error("this column was sent"))
    spark.sparkContext.setJobGroup(tmp_path.name, "a fit")
    fitted = StagecraftEstimator(binary, pipeline).fit(with_unread)
    assert json.loads(read_model(fitted, tmp_path)) == within_rounding(local.read_text())
    assert len(spark.sparkContext.statusTracker().getJobIdsForGroup(tmp_path.name)) == 2
    assert StagecraftModel(binary, tmp_path / "model.json").transform(table).schema == fitted.transform(table).schema


def test_states_merge_in_partition_order(spark, estimator, tmp_path, monkeypatch):
    monkeypatch.setattr(_jobs, "FAN_IN", 2)
    fitted = estimator(("test.sequence", {"inputCol": "id"})).fit(spark.range(0, 10, numPartitions=5))
    assert json.loads(read_model(fitted, tmp_path))["stages"][0]["state"] == list(range(10))


def test_quantiles_are_within_their_error(spark, estimator):
    values = random.Random(1).sample(range(20000), 20000)
    table = spark.createDataFrame(spark.sparkContext.parallelize([(float(v),) for v in values], 3), "x double")
    median = ("Imputer", {"inputCol": "x", "outputCol": "filled", "strategy": "median", "relativeError": 0.01})
    filled = estimator(median).fit(table).transform(spark.sql("select double(null) x")).first().filled
    assert abs(filled - 10000) <= 0.01 * 20000


def test_no_rows_reach_the_estimator(spark, estimator):
    with pytest.raises(StagecraftError, match=r"stage 1 \(Imputer\)"):
        estimator(STAGES[0]).fit(spark.createDataFrame([], "x double"))


def test_mistakes_fail_before_any_job(table, estimator):
    broken = table.withColumn("x", F.raise_error("a job ran").cast("double"))
    with pytest.raises(StagecraftError, match='no column "words"'):
        estimator(*STAGES).fit(broken.drop("words"))
    with pytest.raises(StagecraftError, match='no column "scale"'):
        estimator(*STAGES, selectCols=["scale"]).fit(broken)
