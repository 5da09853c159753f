def test_the_short_forms(spark, estimator):
    table = spark.range(0, 6, numPartitions=3).selectExpr(
        "id",
        "string(id div 2) c1",
        "if(id = 0, null, string(9 - id)) c2",
        "double(id) x",
        "if(id < 2, 'a', if(id < 5, 'b', null)) town",
        "'unwanted' note",
    )
    fitted = estimator(
        ("test.rank", {"inputCols": ["c*"], "outputCols": ["{}_rank"]}),
        ("test.centre", {"inputCol": "x", "outputCol": "x"}),
        ("imputeMode", {"inputCol": "town", "outputCol": "town"}),
        ("renameColumns", {"inputCol": "town", "outputCol": "place"}),
        ("dropColumns", {"inputCols": ["c?", "note"]}),
    ).fit(table)
    assert fitted.transform(table).orderBy("id").toArrow().to_pydict() == {
        "id": [0, 1, 2, 3, 4, 5],
        "x": [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5],
        "c1_rank": [0, 0, 1, 1, 2, 2],
        "c2_rank": [None, 4, 3, 2, 1, 0],
        "place": ["a", "a", "b", "b", "b", "b"],
    }
