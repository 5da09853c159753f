import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, TargetEncoder
from sklearn.utils.estimator_checks import check_estimator

from stagecraft import Features, StagecraftError

INDEX = ("StringIndexer", {"inputCol": "city", "outputCol": "index"})
ONE_HOT = ("OneHotEncoder", {"inputCol": "index", "outputCol": "hot", "dropLast": False})
PEOPLE = pd.DataFrame({"city": ["New York", "Oslo", "Oslo"], "age": [30.0, 0.0, None]}, index=[7, 3, 5])
EXPECTED = np.array([[30, 0, 1], [0, 1, 0], [np.nan, 1, 0]])


def assemble(*columns, into="features"):
    return "VectorAssembler", {"inputCols": columns, "outputCol": into, "handleInvalid": "keep"}


@pytest.fixture
def features(binary, pipeline_file):
    return lambda *stages, **params: Features(binary, pipeline_file(*stages), **params)


@pytest.mark.parametrize(
    "table",
    [
        PEOPLE,
        PEOPLE.astype({"city": "category", "age": "Int64"}),
        PEOPLE.astype(object).assign(unread=[{}, 1, "x"]),
        pl.from_pandas(PEOPLE),
        pl.from_pandas(PEOPLE).cast({"city": pl.Categorical}),
    ],
)
def test_takes_pandas_and_polars(features, table):
    fitted = features(INDEX, ONE_HOT, assemble("age", "hot"))
    np.testing.assert_array_equal(fitted.fit_transform(table), EXPECTED)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(PEOPLE[["age", "city"]]), EXPECTED)
    assert fitted.get_feature_names_out().tolist() == ["age", "hot_Oslo", "hot_New_York"]
    assert fitted.transform(PEOPLE[:0]).shape == (0, 3)


def test_a_sparse_matrix_stores_no_zeros_and_a_frame_is_dense(features):
    thin = features(INDEX, ONE_HOT, assemble("age", "hot"), sparse_threshold=1.0)
    matrix = thin.fit_transform(PEOPLE)
    assert scipy.sparse.isspmatrix_csr(matrix) and matrix.nnz == 5
    np.testing.assert_array_equal(thin.transform(PEOPLE).toarray(), EXPECTED)
    frame = clone(thin).set_output(transform="pandas").fit_transform(PEOPLE)
    pd.testing.assert_frame_equal(frame, pd.DataFrame(EXPECTED, PEOPLE.index, thin.get_feature_names_out()))
    assert thin.set_output(transform="polars").fit_transform(PEOPLE).columns == frame.columns.tolist()


def test_a_column_of_gaps_has_any_type_and_a_mixed_one_none(features):
    fitted = features(("StringIndexer", INDEX[1] | {"handleInvalid": "keep"}), assemble("age", "index")).fit(PEOPLE)
    np.testing.assert_array_equal(fitted.transform(pd.DataFrame({"city": [np.nan], "age": [None]})), [[np.nan, 2]])
    for call in fitted.transform, fitted.fit:
        with pytest.raises(StagecraftError, match='"age" is of a mixed or unsupported type'):
            call(PEOPLE.assign(age=[1, "x", 2]))


def test_many_batches_keep_their_order(features):
    values = np.arange(200_000.0).reshape(-1, 1)
    np.testing.assert_array_equal(features(assemble("x0")).fit_transform(values), values)


def test_errors_name_their_cause(features, binary):
    skipping = features(("StringIndexer", INDEX[1] | {"handleInvalid": "skip"}), assemble("index"))
    with pytest.raises(StagecraftError, match=r"dropped 1 of 3 rows.*StringIndexer.*line up with y"):
        skipping.fit(PEOPLE.assign(city=["a", None, "b"]))
    with pytest.raises(StagecraftError, match="dropped 1 of 3 rows"):
        skipping.fit(PEOPLE).transform(PEOPLE.assign(city=["Oslo", "Lima", "Oslo"]))
    with pytest.raises(StagecraftError, match='"city"'):
        skipping.transform(PEOPLE[["age"]])
    with pytest.raises(StagecraftError, match=r'features_col.*"features"'):
        features(INDEX).fit(PEOPLE, [0, 1, 1])
    with pytest.raises(StagecraftError, match="VectorAssembler"):
        features(INDEX, features_col="index").fit(PEOPLE)
    with pytest.raises(StagecraftError, match="cannot run"):
        Features("no-such-binary", "pipeline.json").fit(PEOPLE)
    obey = ("test.obey", {"inputCol": "city", "outputCol": "city"})
    with pytest.raises(StagecraftError, match="before it had finished"):
        features(obey, INDEX, assemble("index")).fit(PEOPLE).transform(PEOPLE.assign(city="exit"))


def test_target_encoding_and_later_stages_are_scikit_learns(features):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"city": random.integers(0, 12, 40).astype(str)})
    y = random.choice(["no", "yes"], 40)
    encode = ("TargetEncoder", {"inputCol": "index", "outputCol": "rate", "smoothing": 3, "labelCol": "churn"})
    scale = ("MinMaxScaler", {"inputCol": "raw", "outputCol": "features"})
    ours = features(INDEX, encode, assemble("rate", into="raw"), scale, folds=40)
    theirs = make_pipeline(TargetEncoder(smooth=3.0, cv=LeaveOneOut()), MinMaxScaler())
    np.testing.assert_allclose(ours.fit_transform(table, y), theirs.fit_transform(table, y), atol=1e-12)
    np.testing.assert_allclose(ours.transform(table), theirs.transform(table), atol=1e-12)
    with pytest.raises(StagecraftError, match='"churn"'):
        ours.fit(table)


def test_works_in_a_search(features, pipeline_file):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"signal": random.normal(size=60), "noise": random.normal(size=60)})
    y = table["signal"] > 0
    whole = make_pipeline(features(assemble("signal")), LogisticRegression())
    assert cross_val_score(whole, table, y, cv=2, n_jobs=2, error_score="raise").min() > 0.85
    choices = [pipeline_file(assemble("noise")), pipeline_file(assemble("signal"))]
    search = GridSearchCV(whole, {"features__pipeline": choices}, cv=2, error_score="raise").fit(table, y)
    assert search.best_params_ == {"features__pipeline": choices[1]}


def test_passes_scikit_learns_checks(binary):
    kind, params = assemble("x0")
    features = Features(binary, {"format": 2, "stages": [{"kind": kind, "params": params}]})
    excused = {"check_dtype_object": "it wants a dict among numbers to be taken, or refused in NumPy's words"}
    results = check_estimator(features, expected_failed_checks=excused, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(r["status"] == "passed" for r in results) > 35
