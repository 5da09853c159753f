"""save_model compares Go's answers with Python's itself, so here it is given rows that training did not see."""

import json
import subprocess

import lightgbm
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgboost
from sklearn import ensemble, linear_model, neighbors, svm, tree
from sklearn.base import clone, is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stagecraft import Features, StagecraftError, save_model

STAGES = [
    ("StringIndexer", {"inputCol": "city", "outputCol": "index"}),
    ("OneHotEncoder", {"inputCol": "index", "outputCol": "hot"}),
    (
        "VectorAssembler",
        {"inputCols": ["a b", "count", "index", "hot"], "outputCol": "features", "handleInvalid": "keep"},
    ),
]
FEW = {"n_estimators": 5, "random_state": 0}
BOOSTERS = FEW | {"n_jobs": 1}
TAKE_NAN = [
    xgboost.XGBClassifier(**BOOSTERS),
    xgboost.XGBRegressor(**BOOSTERS, missing=0),
    xgboost.XGBRegressor(**BOOSTERS, objective="count:poisson"),
    lightgbm.LGBMClassifier(**BOOSTERS, verbose=-1),
    lightgbm.LGBMRegressor(**BOOSTERS, verbose=-1, linear_tree=True),
    tree.DecisionTreeClassifier(random_state=0),
    tree.ExtraTreeRegressor(random_state=0),
    ensemble.RandomForestClassifier(**FEW),
    ensemble.RandomForestRegressor(**FEW),
    ensemble.ExtraTreesClassifier(**FEW),
    ensemble.HistGradientBoostingClassifier(max_iter=5, categorical_features=[1, 2]),
    ensemble.HistGradientBoostingRegressor(max_iter=5, loss="poisson"),
]
REFUSE_NAN = [
    ensemble.GradientBoostingClassifier(**FEW),
    ensemble.GradientBoostingRegressor(**FEW, loss="huber"),
    linear_model.LinearRegression(),
    linear_model.Lasso(0.01),
    linear_model.PoissonRegressor(),
    linear_model.LogisticRegression(),
    linear_model.RidgeClassifier(),
    linear_model.SGDClassifier(loss="log_loss", alpha=0.1, random_state=0),
    svm.LinearSVC(),
]


def rows(seed, gaps=False):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"a b": random.normal(size=300), "count": random.poisson(2, 300), "city": random.choice(list("wxyz"), 300)}
    )
    score = np.abs(table["a b"] + table["count"] % 2 + (table["city"] == "x"))
    if gaps:
        table.loc[random.random(300) < 0.2 * score, "a b"] = np.nan
    return table, score


@pytest.fixture
def features(binary, pipeline_file):
    return Features(binary, pipeline_file(*STAGES))


def run(binary, folder, line):
    return subprocess.run([binary, *line.split()], cwd=folder, capture_output=True, text=True, check=False)


def served(binary, folder, table):
    """Return the predictions of full.json for a table that comes as CSV."""
    table.to_csv(folder / "new.csv", index=False)
    done = run(binary, folder, "transform full.json new.csv --select prediction -o out.jsonl")
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["prediction"] for line in (folder / "out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("predictor", TAKE_NAN + REFUSE_NAN, ids=lambda predictor: type(predictor).__name__)
def test_go_gives_pythons_answers(binary, features, tmp_path, predictor):
    (table, score), (new, _) = (rows(seed, gaps=predictor in TAKE_NAN) for seed in (0, 1))
    targets = [np.digitize(score, [1]), np.digitize(score, [0.5, 1.5])] if is_classifier(predictor) else [score]
    for y in targets:
        whole = make_pipeline(features, clone(predictor)).fit(table, y)
        save_model(whole, tmp_path / "full.json", check=new)
        np.testing.assert_allclose(served(binary, tmp_path, new), whole.predict(new), rtol=1e-6)


@pytest.mark.parametrize("output", ["sparse", "pandas"])
@pytest.mark.parametrize("predictor", TAKE_NAN[:4], ids=lambda predictor: type(predictor).__name__)
def test_boosters_on_sparse_matrices_and_frames(binary, features, tmp_path, predictor, output):
    (table, score), (new, _) = rows(0, gaps=True), rows(1, gaps=True)
    features.set_params(sparse_threshold=1.0).set_output(transform="pandas" if output == "pandas" else "default")
    whole = make_pipeline(features, clone(predictor)).fit(table, np.digitize(score, [1]))
    assert features.sparse_output_ == (output == "sparse")
    save_model(whole, tmp_path / "full.json", check=new)
    np.testing.assert_allclose(served(binary, tmp_path, new), whole.predict(new), rtol=1e-6)


def test_early_stopping_several_targets_and_exponential_loss(binary, features, tmp_path):
    (table, score), (new, _) = rows(0), rows(1)
    held = [(features.fit(table).transform(new), score)]
    stopped = xgboost.XGBRegressor(n_jobs=1, early_stopping_rounds=3)
    for whole in [
        make_pipeline(features, stopped).fit(table, score, xgbregressor__eval_set=held),
        make_pipeline(features, ensemble.RandomForestRegressor(**FEW)).fit(table, np.c_[score, -score]),
        make_pipeline(features, ensemble.GradientBoostingClassifier(**FEW, loss="exponential")).fit(table, score > 1),
    ]:
        save_model(whole, tmp_path / "full.json", check=new)
        assert len(served(binary, tmp_path, new)) == len(new)
    assert stopped.best_iteration + 1 < stopped.get_booster().num_boosted_rounds()


@pytest.mark.parametrize("labels", [['a, "b"', "é\n"], ["", "1"], [-3, 2**60], [False, True], [1.0, 2.0]])
def test_class_labels_survive(binary, features, tmp_path, labels):
    table, score = rows(0)
    y = pd.Series([labels[int(value > 1)] for value in score])
    whole = make_pipeline(features, tree.DecisionTreeClassifier()).fit(table, y)
    save_model(whole, tmp_path / "full.json", check=table)
    assert list(map(repr, served(binary, tmp_path, table))) == list(map(repr, y.tolist()))


class Shifted(linear_model.LinearRegression):
    def predict(self, X):
        return super().predict(X) + 1e-9


def test_nothing_is_saved_unless_the_answers_agree(features, tmp_path):
    table, score = rows(0)
    for steps, message in [
        ([Shifted()], "differs from Python's on 300 of 300 rows"),
        ([neighbors.KNeighborsRegressor()], "KNeighborsRegressor is not supported"),
        ([StandardScaler(), linear_model.Ridge()], "got Features, StandardScaler, Ridge"),
    ]:
        with pytest.raises(StagecraftError, match=message):
            save_model(make_pipeline(features, *steps).fit(table, score), tmp_path / "full.json", check=table)
    assert not (tmp_path / "full.json").exists()


def test_the_command_line_route(binary, pipeline_file, tmp_path):
    (table, score), (new, _) = rows(0, gaps=True), rows(1, gaps=True)
    pipeline_file(*STAGES).rename(tmp_path / "pipeline.json")
    table.assign(y=score).to_csv(tmp_path / "train.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    for line in [
        "fit pipeline.json train.csv -o model.json",
        "transform model.json train.csv --select y,features --expand features -o train.parquet",
        "transform model.json new.csv --select features --expand features -o new.parquet",
    ]:
        run(binary, tmp_path, line).check_returncode()
    train, test = pd.read_parquet(tmp_path / "train.parquet"), pd.read_parquet(tmp_path / "new.parquet")
    y, names = train.pop("y"), test.columns.tolist()

    def append(flags, expected):
        done = run(binary, tmp_path, f"append model.json booster.ubj -o full.json {flags}")
        assert done.returncode == 0, done.stderr
        np.testing.assert_allclose(served(binary, tmp_path, new), expected, rtol=1e-12)

    def train_xgboost(form):
        booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(form(train), y, feature_names=names))
        booster.save_model(tmp_path / "booster.ubj")
        return booster.predict(xgboost.DMatrix(form(test), feature_names=names))

    append("", train_xgboost(pd.DataFrame))
    for form, flag in (np.asarray, "--dense"), (scipy.sparse.csr_matrix, "--sparse"):
        expected = train_xgboost(form)
        assert "give --dense, --sparse" in run(binary, tmp_path, "append model.json booster.ubj -o full.json").stderr
        append(flag, expected)
    for form in pd.DataFrame, np.asarray:
        booster = lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(form(train), y), 5)
        booster.save_model(tmp_path / "booster.ubj")
        append("", booster.predict(form(test)))

    xgboost.XGBRegressor(**BOOSTERS).fit(train[names[::-1]], y).save_model(tmp_path / "booster.ubj")
    assert "the order differs" in run(binary, tmp_path, "append model.json booster.ubj -o full.json").stderr
    xgboost.XGBRegressor(**BOOSTERS).fit(train.to_numpy()[:, 1:], y).save_model(tmp_path / "booster.ubj")
    assert "size" in run(binary, tmp_path, "append model.json booster.ubj -o full.json --dense").stderr
