"""Records small models with the answers that their library gives: record.py xgboost|lightgbm.

It writes LIBRARY-VERSION.json.gz beside itself, for the version that is installed. README.md has the commands.
"""

import base64
import gzip
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

Case = dict[str, Any]

RANDOM = np.random.default_rng(1)
TOWNS = ["Oslo", "Ålesund", "Bergen", "Tromsø", "Bodø"]  # in the order of our slot, which pandas sorts otherwise


def table(rows: int) -> Any:
    """Returns tenths, which float32 cannot hold and which meet the thresholds, with many zeros and NaNs."""
    x = np.round(RANDOM.normal(size=(rows, 4)), 1)
    x[RANDOM.random(x.shape) < 0.2] = 0
    x[:, :3][RANDOM.random((rows, 3)) < 0.15] = np.nan
    return x


X = table(400)
FILLED = np.nan_to_num(X, nan=1.5)
Y = FILLED @ [1, -1, 0.5, 1] + 2 * (X[:, 1] == 0) + RANDOM.normal(size=400) / 4
POSITIVE, BINARY, CLASSES = np.exp(Y / 3), (Y > 1) * 1, np.digitize(Y, [0, 2])
SEVERAL = np.column_stack([Y, FILLED[:, 0] * 2, FILLED[:, 3]])
ROWS = table(30)
ROWS[::5, 3] = np.nan  # training saw none there
ROWS[1::5] -= 1e-12  # float32 loses the difference

CODES = RANDOM.integers(0, 40, 400)
CODED, CODED_Y = np.column_stack([CODES, X[:, 0]]), (CODES * 7 % 5 < 2) * 3 + FILLED[:, 0]
CODED_ROWS = np.array([[code, 0.3] for code in [*range(42), -1, -0.5, 0.5, 2.9, 33.5, 1e3, 1e12, np.nan]])


def labelled(rows: Any) -> Any:
    """Returns the frame in which the first column is a category of text, and the last one of numbers."""
    import pandas as pd

    names = [None if np.isnan(index) else TOWNS[int(index)] for index in rows[:, 0]]
    towns = pd.Categorical(names, pd.Index(sorted(TOWNS), dtype=object))
    floors = pd.Categorical([None if np.isnan(floor) else int(floor) for floor in rows[:, 2]])
    return pd.DataFrame({"town": towns, "size": rows[:, 1], "floor": floors})


LABELLED = np.column_stack([CODES % 5, X[:, 0], np.array([1, 3, 4, 9])[CODES % 4]])
LABELLED_Y = (CODES % 5 % 2) * 2 + (CODES % 4 == 1) * 3 + FILLED[:, 0]
LABELLED_ROWS = np.array([[town, 0.3, floor] for town in [*range(5), np.nan] for floor in [1, 3, 4, 9, np.nan]])


def listed(values: Any) -> list[list[float | str]]:
    """Returns a list for each row, with NaN spelled as the model file spells it."""
    rows = np.asarray(values, dtype=float).reshape(len(values), -1).tolist()
    return [["NaN" if np.isnan(value) else value for value in row] for row in rows]


def case(name: str, model: bytes, rows: Any, choices: list[str], **answers: Any) -> Case:
    saved = {"text": model.decode()} if b"\0" not in model else {"binary": base64.b64encode(model).decode()}
    return {"name": name, **saved, "choices": choices, "rows": listed(rows)} | {
        key: listed(values) for key, values in answers.items()
    }


def classified(output: Any) -> dict[str, Any]:
    """Returns what the libraries' scikit-learn classifiers make of a booster's probabilities."""
    probability = np.column_stack([1 - output, output]) if output.ndim == 1 else output
    return {"probability": probability, "prediction": probability.argmax(axis=1)}


def xgboost_cases(xgb: Any) -> Iterator[Case]:
    version = tuple(map(int, xgb.__version__.split(".")[:2]))

    def train(data: Any, rounds: int = 3, **params: Any) -> Any:
        return xgb.train({"max_depth": 3, "tree_method": "hist", "nthread": 1, **params}, data, rounds)

    def record(
        name: str, booster: Any, rows: Any = ROWS, data: Any = None, choices: Any = ("dense",), **how: Any
    ) -> Case:
        data = xgb.DMatrix(rows) if data is None else data
        output = booster.predict(data, **how)
        answers = (
            classified(output) if name.startswith(("binary:logistic", "multi:softprob")) else {"prediction": output}
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.ubj" if name.endswith("ubj") else "model.json")
            booster.save_model(path)
            margin = booster.predict(data, output_margin=True, **how)
            return case(name, path.read_bytes(), rows, list(choices), margin=margin, **answers)

    plain = xgb.DMatrix(X, Y)
    for objective, label in {
        "reg:squarederror": Y,
        "reg:squaredlogerror": POSITIVE,
        "reg:pseudohubererror": Y,
        "reg:absoluteerror": Y,
        "reg:logistic": BINARY,
        "reg:gamma": POSITIVE,
        "reg:tweedie": POSITIVE,
        "count:poisson": POSITIVE,
        "survival:cox": POSITIVE,
        "binary:logistic": BINARY,
        "binary:logitraw": BINARY,
        "binary:hinge": BINARY,
    }.items():
        yield record(objective, train(xgb.DMatrix(X, label), 2, objective=objective))
    for objective in ["rank:pairwise", "rank:ndcg", "rank:map"]:
        yield record(objective, train(xgb.DMatrix(X, BINARY, qid=np.arange(400) // 20), 2, objective=objective))
    bounded = xgb.DMatrix(X, label_lower_bound=POSITIVE, label_upper_bound=POSITIVE + 1)
    yield record("survival:aft", train(bounded, 2, objective="survival:aft"))
    # The C library's logf is not the nearest float32 for these.
    for objective, base in [("binary:logistic", 0.4767), ("count:poisson", 0.9928)]:
        yield record(f"{objective} base", train(xgb.DMatrix(X, BINARY), 0, objective=objective, base_score=base))

    three: dict[str, Any] = {"objective": "multi:softprob", "num_class": 3, "max_depth": 2}
    yield record("multi:softprob ubj", train(xgb.DMatrix(X, CLASSES), 2, **three))
    yield record("multi:softmax", train(xgb.DMatrix(X, CLASSES), 2, **three | {"objective": "multi:softmax"}))
    yield record(
        "multi:softprob forest", train(xgb.DMatrix(X, CLASSES), 1, num_parallel_tree=2, subsample=0.5, **three)
    )
    yield record("targets", train(xgb.DMatrix(X, SEVERAL), 2, max_depth=2))
    yield record("dart", train(plain, 5, booster="dart", rate_drop=0.5, max_depth=2))
    yield record("pruned", train(plain, 2, tree_method="exact", gamma=40, max_depth=4))
    if version >= (2, 0):
        quantiles: dict[str, Any] = {"objective": "reg:quantileerror", "quantile_alpha": np.array([0.49, 0.5, 0.51])}
        yield record("quantiles", train(plain, 2, **quantiles))
        vectors: dict[str, Any] = {"multi_strategy": "multi_output_tree"}
        yield record("vector leaves", train(xgb.DMatrix(X, SEVERAL), 2, **vectors))
        yield record("multi:softprob vector leaves", train(xgb.DMatrix(X, CLASSES), 2, **three | vectors))

    sparse = train(xgb.DMatrix(scipy.sparse.csr_matrix(X), Y))
    yield record("sparse", sparse, data=xgb.DMatrix(scipy.sparse.csr_matrix(ROWS)), choices=["sparse"])
    marked = train(xgb.DMatrix(X, Y, missing=0.1))
    yield record("missing", marked, data=xgb.DMatrix(ROWS, missing=0.1), choices=["missing 0.1"])

    held_out = [(xgb.DMatrix(X, np.where(np.arange(400) % 2, Y, 0)), "test")]
    params = {"max_depth": 2, "eta": 0.6, "base_score": 0}
    stopped = xgb.train(params, plain, 20, evals=held_out, early_stopping_rounds=2, verbose_eval=False)
    yield record("stopped, all", stopped, choices=["dense", "all"])
    yield record("stopped, best", stopped, choices=["dense", "best"], iteration_range=(0, stopped.best_iteration + 1))

    kinds = {"feature_types": ["c", "q"], "enable_categorical": True}
    data, choices = xgb.DMatrix(CODED_ROWS, **kinds), ["dense"] if version >= (3, 1) else ["dense", "codes"]
    for name, limit in [("categories", 1), ("one category ubj", 100)]:
        booster = train(xgb.DMatrix(CODED, CODED_Y, **kinds), max_cat_to_onehot=limit)
        yield record(name, booster, CODED_ROWS, data, choices)
    if version >= (3, 1):
        booster = train(xgb.DMatrix(labelled(LABELLED), LABELLED_Y, enable_categorical=True))
        for name in ["labels", "labels ubj"] if version >= (3, 4) else ["refused text"]:
            yield record(name, booster, LABELLED_ROWS, xgb.DMatrix(labelled(LABELLED_ROWS), enable_categorical=True))

    yield record("refused gblinear", xgb.train({"booster": "gblinear", "nthread": 1}, plain, 1))
    yield record("refused labels", train(xgb.DMatrix(X, SEVERAL > 0), 1, objective="binary:logistic", max_depth=1))


def lightgbm_cases(lgb: Any) -> Iterator[Case]:
    def train(data: Any, rounds: int = 3, **params: Any) -> Any:
        return lgb.train({"num_leaves": 6, "min_data_in_leaf": 5, "verbose": -1, **params}, data, rounds)

    def record(name: str, booster: Any, rows: Any = ROWS, data: Any = None) -> Case:
        data = rows if data is None else data
        output = booster.predict(data)
        answers = classified(output) if name.startswith(("binary", "multiclass")) else {"prediction": output}
        margin = booster.predict(data, raw_score=True)
        return case(name, booster.model_to_string().encode(), rows, [], margin=margin, **answers)

    def squared_error(scores: Any, _data: Any) -> tuple[Any, Any]:
        return scores - Y, np.ones_like(Y)

    for objective in [
        "regression",
        "regression_l1",
        "huber",
        "fair",
        "quantile",
        "mape",
        "poisson",
        "gamma",
        "tweedie",
    ]:
        yield record(objective, train(lgb.Dataset(X, POSITIVE), 2, objective=objective))
    for objective in ["binary", "cross_entropy", "cross_entropy_lambda"]:
        yield record(objective, train(lgb.Dataset(X, BINARY), objective=objective))
    for objective in ["lambdarank", "rank_xendcg"]:
        yield record(objective, train(lgb.Dataset(X, CLASSES, group=[20] * 20), objective=objective))
    for objective in ["multiclass", "multiclassova"]:
        yield record(objective, train(lgb.Dataset(X, CLASSES), 2, objective=objective, num_class=3, sigmoid=0.7))
    yield record("binary sigmoid", train(lgb.Dataset(X, BINARY), objective="binary", sigmoid=0.7))
    yield record("sqrt", train(lgb.Dataset(X, Y - 1), reg_sqrt=True, learning_rate=0.8))
    yield record("custom", train(lgb.Dataset(X, Y), objective=squared_error))
    yield record("dart", train(lgb.Dataset(X, Y), 5, boosting="dart", drop_rate=0.5, skip_drop=0))
    forest: dict[str, Any] = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}
    yield record("forest", train(lgb.Dataset(X, Y), **forest))
    yield record("multiclass forest", train(lgb.Dataset(X, CLASSES), 2, objective="multiclass", num_class=3, **forest))
    yield record("linear", train(lgb.Dataset(X, Y), linear_tree=True))
    yield record("one leaf", train(lgb.Dataset(X, Y), min_gain_to_split=1e9))
    yield record("one linear leaf", train(lgb.Dataset(X, Y), min_gain_to_split=1e9, linear_tree=True))
    yield record("no missing", train(lgb.Dataset(X, Y), use_missing=False))
    yield record("sparse", train(lgb.Dataset(scipy.sparse.csr_matrix(X), Y)), data=scipy.sparse.csr_matrix(ROWS))

    tiny = float(np.float32(1e-35))
    near_zero = np.array([[0.5, value, 0.5, value] for value in [tiny, -tiny, tiny / 2, 2 * tiny, -2 * tiny, 0]])
    yield record("zero is missing", train(lgb.Dataset(X, Y), zero_as_missing=True), np.vstack([ROWS, near_zero]))
    booster = train(lgb.Dataset(X, Y), num_leaves=12)
    thresholds = [line[10:].split() for line in booster.model_to_string().splitlines() if line.startswith("threshold=")]
    met = np.repeat(np.unique(np.array(thresholds, dtype=float)), 4).reshape(-1, 4)
    yield record("at the thresholds", booster, np.vstack([met, np.nextafter(met, np.inf), near_zero]))

    held_out = lgb.Dataset(X, np.where(np.arange(400) % 2, Y, 0))
    params = {"num_leaves": 4, "learning_rate": 0.6, "verbose": -1, "early_stopping_round": 2}
    yield record("stopped", lgb.train(params, lgb.Dataset(X, Y), 20, [held_out], keep_training_booster=True))

    small: dict[str, Any] = {"min_data_per_group": 1, "cat_smooth": 1}
    yield record("categories", train(lgb.Dataset(CODED, CODED_Y, categorical_feature=[0]), **small), CODED_ROWS)
    rows = np.vstack([LABELLED_ROWS, [0, 0.3, 2]])  # training saw no floor 2
    yield record("labels", train(lgb.Dataset(labelled(LABELLED), LABELLED_Y), **small), rows, labelled(rows))
    frame = labelled(LABELLED)
    frame["floor"] = frame["floor"].cat.as_ordered()
    yield record("refused ordered", train(lgb.Dataset(frame, LABELLED_Y), 1), rows, labelled(rows))


def main(name: str) -> None:
    library = __import__(name)
    cases = list({"xgboost": xgboost_cases, "lightgbm": lightgbm_cases}[name](library))
    text = json.dumps(cases, separators=(",", ":"))
    Path(__file__).with_name(f"{name}-{library.__version__}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
