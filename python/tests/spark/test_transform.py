from datetime import datetime
from decimal import Decimal

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import StringIndexer, VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as F

from stagecraft_spark import StagecraftError, StagecraftEstimator, StagecraftModel

SPLIT = ("test.split", {"inputCol": "words", "outputCol": "parts"})
DROP_NULLS = ("VectorAssembler", {"inputCols": ["x"], "outputCol": "v", "handleInvalid": "skip"})


def test_rows_keep_their_order_across_batches_and_empty_partitions(spark, model):
    ids = spark.range(0, 18000, numPartitions=3).where("id < 6000 or id >= 12000")
    table = ids.selectExpr("id", "if(id % 7 = 0, null, concat(id, ';é')) words")
    want = [(i, None, None) if i % 7 == 0 else (i, f"{i};é", [str(i), "é"]) for i in range(18000) if i // 6000 != 1]
    assert model(SPLIT).transform(table).collect() == want


def test_no_rows_give_the_schema(spark, model):
    result = model(SPLIT).transform(spark.createDataFrame([], "words string"))
    assert (result.dtypes, result.collect()) == ([("words", "string"), ("parts", "array<string>")], [])


def test_mistakes_fail_on_the_driver(spark, model):
    table = spark.range(1).selectExpr("id", "raise_error('a job ran') word")
    with pytest.raises(StagecraftError, match=r"test\.absent"):
        model(("test.absent", {}))
    with pytest.raises(StagecraftError, match=r'stage 1 \(test\.split\): no column "words".*"word"'):
        model(SPLIT).transform(table)
    with pytest.raises(StagecraftError, match="is int64, want string"):
        model(SPLIT).transform(table.withColumnRenamed("id", "words"))
    with pytest.raises(StagecraftError, match='"Parts"'):
        model(SPLIT).transform(table.selectExpr("'' words", "1 Parts"))
    with pytest.raises(StagecraftError, match="not fitted"):
        model(("Imputer", {"inputCol": "id", "outputCol": "filled"}))
    with pytest.raises(StagecraftError, match="want string"):  # although it would travel as text
        model(SPLIT).transform(table.selectExpr("interval 1 year words"))


@pytest.mark.parametrize("large", ["false", "true"])
def test_untouched_columns_of_every_type_survive_dropped_rows(spark, model, large):
    kinds = [
        "id % 2 = 0",
        "tinyint(id % 100)",
        "float(id)",
        "cast(id / 7 as decimal(38, 20))",
        "concat('é', id) collate utf8_lcase",
        "cast(unhex('ff00') as string)",
        "binary(string(id))",
        "date_add(date'0001-01-01', int(id))",
        "timestamp'9999-12-31 00:00:00.000001'",
        "timestamp_ntz'2020-03-08 02:30:00'",
        "make_dt_interval(int(id), 1, 2, 3.000004)",
        "make_ym_interval(int(-id), 5)",
        "array(interval 3 year)",
        "make_interval(1, int(id), 0, -3, 4, 5, 6.000007)",
        "null",
        "array(array(id, null))",
        "map(id, named_struct('a.b', id))",
        "named_struct('a', id, 'a', 'twice')",
        "parse_json(concat('{\"a\":', id, '}'))",
    ]
    table = spark.range(0, 6000, numPartitions=1).select(
        F.expr("if(id % 3 = 0 or id between 2500 and 4999, null, id)").alias("x"),  # one batch is dropped whole
        F.col("id").alias("noted", metadata={"comment": "kept"}),
        *(F.expr(kind).alias(f"c{i}") for i, kind in enumerate(kinds)),
    )
    table = VectorAssembler(inputCols=["noted"], outputCol="vector").transform(table)

    def as_text(rows):
        return rows.select([F.hex(F.col(name).cast("string")) for name in table.columns]).collect()

    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", large)
    try:
        result = model(DROP_NULLS, ("test.split", {"inputCol": "c4", "outputCol": "parts"})).transform(table)
        assert [(f.name, f.dataType, f.metadata) for f in result.schema][:-2] == [
            (f.name, f.dataType, f.metadata) for f in table.schema
        ]
        assert as_text(result) == as_text(table.where("x is not null"))
    finally:
        spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")


def test_go_types_that_spark_lacks_are_widened(spark, model):
    result = model(("test.everything", {"inputCol": "id", "outputCol": "all"})).transform(spark.range(7, 8, 1, 1))
    want = (255, Decimal(2**64 - 1), {"n": 2**32 - 1}, [Vectors.dense(7)], datetime.fromtimestamp(7))
    assert result.collect() == [(7, want)]


def test_names_are_only_names(spark, model):
    source, target = 'a.b `c`, "d"', "--x $(exit 1); é"
    stage = model(("test.split", {"inputCol": source, "outputCol": target}), selectCols=[target, source])
    result = stage.transform(spark.range(1, numPartitions=1).select(F.lit("a;b").alias(source)))
    assert (result.columns, result.collect()) == ([target, source], [(["a", "b"], "a;b")])


def test_selection_sends_only_what_it_needs(spark, model):
    table = spark.range(4, numPartitions=1).selectExpr(
        "id", "nullif(id, 1) x", "string(raise_error('this column was sent')) words"
    )
    assert model(SPLIT, DROP_NULLS, selectCols=["ID"]).transform(table).collect() == [(0,), (2,), (3,)]
    assert model(SPLIT, selectCols=["x"]).transform(table).collect() == [(0,), (None,), (2,), (3,)]


def test_overwritten_column_keeps_its_place(spark, estimator):
    table = spark.range(3, numPartitions=1).selectExpr("double(nullif(id, 1)) x", "id")
    fitted = estimator(("Imputer", {"inputCol": "x", "outputCol": "x"})).fit(table)
    assert fitted.transform(table).collect() == [(0.0, 0), (1.0, 1), (2.0, 2)]


def test_workers_use_the_tasks_cores(spark, model):
    stage = model(("test.cores", {"inputCol": "id", "outputCol": "cores"}), selectCols=["cores"])
    assert stage.transform(spark.range(2, numPartitions=2)).collect() == [(1,), (1,)]


def test_sits_between_sparks_stages_and_reloads(spark, binary, estimator, tmp_path):
    table = spark.range(0, 60, numPartitions=2).selectExpr(
        "double(id % 3 = 0) label", "double(id) x", "element_at(array('a', 'b', 'c'), int(id % 3) + 1) city"
    )
    ours = estimator(
        ("OneHotEncoder", {"inputCol": "index", "outputCol": "hot"}),
        ("VectorAssembler", {"inputCols": ["x", "hot"], "outputCol": "features"}),
        selectCols=["label", "features"],
    )
    stages = [StringIndexer(inputCol="city", outputCol="index"), ours, LogisticRegression(maxIter=3)]
    fitted = Pipeline(stages=stages).fit(table)
    fitted.save(str(tmp_path / "model"))
    result = PipelineModel.load(str(tmp_path / "model")).transform(table)

    assert result.schema["features"].metadata["ml_attr"] == {
        "num_attrs": 3,
        "attrs": {
            "numeric": [{"idx": 0, "name": "x"}],
            "binary": [{"idx": 1, "name": "hot_a"}, {"idx": 2, "name": "hot_b"}],
        },
    }
    assert [(list(row.features.toArray()), row.prediction) for row in result.collect()] == [
        ([i, i % 3 == 0, i % 3 == 1], i % 3 == 0) for i in range(60)
    ]

    ours.save(str(tmp_path / "estimator"))
    loaded = StagecraftEstimator.load(str(tmp_path / "estimator"))
    assert (loaded.uid, loaded.getOrDefault("binary")) == (ours.uid, str(binary))
    indexed = fitted.stages[0].transform(table)
    assert loaded.fit(indexed, {loaded.selectCols: ["hot"]}).transform(indexed).columns == ["hot"]
    with pytest.raises(AssertionError, match="StagecraftEstimator"):
        StagecraftModel.load(str(tmp_path / "estimator"))
